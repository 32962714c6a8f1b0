"""Why the Hugging Face hub did not give a model or a data set, and what to do about it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from whyfor.core.extras import how_to_download

_LOG_IN = "run `hf auth login`"


class HubFailure(NamedTuple):
    #: Whole sentences, which follow one that names the model or data set.
    reason: str
    #: Whether the hub gave no verdict on the name, so that a later try may work.
    is_outage: bool = False


def hub_failure(
    error: BaseException, name: str, kind: Literal["model", "data set"]
) -> HubFailure | None:
    """`None` if the hub had no part in the error. Libraries wrap the client's errors in theirs."""
    from huggingface_hub import errors

    for cause in _causes(error):
        if isinstance(cause, errors.HFValidationError):
            return HubFailure(f"No {kind} of the hub can have that name. Check its spelling.")
        if isinstance(cause, errors.OfflineModeIsEnabled):
            return HubFailure("HF_HUB_OFFLINE is set, so the hub was not asked.", True)
        if isinstance(cause, errors.HfHubHTTPError):
            return _of_reply(cause, name, kind)
        if type(cause).__module__.startswith("http"):  # which library depends on the hub client
            return HubFailure("There is no connection to the Hugging Face hub.", True)
    return None


def why_no_model(error: BaseException, name: str) -> str | None:
    if not (failure := hub_failure(error, name, "model")):
        return None
    return f"{failure.reason} {how_to_download(name)}" if failure.is_outage else failure.reason


def _of_reply(error: Any, name: str, kind: str) -> HubFailure:
    from huggingface_hub import errors

    status, request = error.response.status_code, error.response.request
    has_token = "authorization" in request.headers
    page = f"https://huggingface.co/{'' if kind == 'model' else 'datasets/'}{name}"
    if status == 401 and has_token:
        return HubFailure(
            f"The hub does not accept your token. Correct HF_TOKEN, or {_LOG_IN} again."
        )
    if isinstance(error, errors.GatedRepoError):
        if has_token:
            return HubFailure(
                f"It is gated, and your account has not been granted access. Ask for it at {page}"
            )
        return HubFailure(
            f"It is gated, and you are not logged in. Accept its terms at {page}, then {_LOG_IN}."
        )
    if isinstance(error, errors.DisabledRepoError):
        return HubFailure(f"The hub has disabled that {kind}.")
    if isinstance(error, errors.EntryNotFoundError):
        return HubFailure(f"It is on the hub, but has no {request.url.path.rpartition('/')[2]}.")
    if status in (401, 404):  # the hub hides whether a private name exists
        if has_token:
            return HubFailure(
                f"The hub has no {kind} of that name that your account can see. Check its spelling."
            )
        return HubFailure(
            f"The hub has no public {kind} of that name. Check its spelling, or for a private "
            f"one, {_LOG_IN}."
        )
    if status == 403:
        lacking = "your token's permissions" if has_token else "your proxy or HF_ENDPOINT"
        return HubFailure(f"The hub forbids the download (HTTP 403). Check {lacking}.")
    return HubFailure(f"The hub cannot answer now (HTTP {status}). Try again later.", True)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
