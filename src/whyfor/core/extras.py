"""What may be missing, and how to get it: an optional dependency, a model or a hub data set."""

import importlib
import importlib.util
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Literal, NamedTuple

from whyfor.core.errors import InputError


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra provides, or say how to add it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise _missing(extra) from error


def installed(module: str, extra: str) -> None:
    """Check as `require` does, without the time that the import takes."""
    if not importlib.util.find_spec(module):
        raise _missing(extra)


def how_to_download(name: str) -> str:
    unused = " ".join(f'--exclude "*.{suffix}"' for suffix in ("h5", "msgpack", "ot", "onnx"))
    return f"To work offline, first run with a connection: hf download {name} {unused}"


def _missing(extra: str) -> InputError:
    """Naming the extra's own packages works wherever whyfor itself was installed from."""
    from importlib.metadata import requires

    declared = (line.replace("'", '"').partition(";") for line in requires("whyfor") or ())
    packages = " ".join(f'"{name.strip()}"' for name, _, when in declared if f'"{extra}"' in when)
    return InputError(f"This needs the '{extra}' extra. Add it with: pip install {packages}")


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
