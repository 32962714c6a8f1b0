"""The options that choose signals and their models, which `select` and `validate` share."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from whyfor.core.options import Option, PathName, flag_of
from whyfor.core.progress import log
from whyfor.core.settings import Settings
from whyfor.rationales.audit.settings import CurationOptions, names_in
from whyfor.rationales.score.settings import ScorerSettings

FLUENCY_MODEL = "distilbert/distilgpt2"
NEARNESS_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

#: Of the options that `select` shares with `score`, those that mean something with no fine-tune.
_FOR_ANY_RANKING = {"device", "precision", "max_length"}

_signals = partial(Option, panel="Signals")
_judge = partial(Option, panel="Judge", needs="judge")


class JudgeOptions(Settings):
    judge: Annotated[
        PathName | None, _judge("A chat model to score each row: a name or folder.", metavar="NAME")
    ] = None
    judge_url: Annotated[
        str | None,
        _judge("Its OpenAI-compatible server. A key goes in WHYFOR_API_KEY.", metavar="URL"),
    ] = None
    rubric: Annotated[
        PathName | None, _judge("What makes a row good: a sentence, or a text file.")
    ] = None
    judge_max_tokens: Annotated[
        int, _judge("The longest reply. A model that thinks gets 4,096 more.", least=1)
    ] = 32
    judge_timeout: Annotated[
        float, _judge("Seconds to wait for the server's reply.", is_positive=True)
    ] = 120.0
    judge_concurrency: Annotated[int, _judge("How many requests to send at a time.", least=1)] = 4


class SignalOptions(JudgeOptions, ScorerSettings, CurationOptions):
    signal: Annotated[
        str | Sequence[str] | None,
        _signals(
            "length, overlap, arithmetic, nearness, entailment, fluency, plausibility, select, "
            "usefulness, or a column of numbers. -NAME reverses one.",
            metavar="NAME",
            repeated=True,
        ),
    ] = None
    fluency_model: Annotated[
        PathName | None, _signals(f"A language model, if not {FLUENCY_MODEL}.")
    ] = None
    nearness_model: Annotated[
        PathName | None, _signals(f"A sentence encoder, if not {NEARNESS_MODEL}.")
    ] = None
    entailment_model: Annotated[
        PathName | None, _signals(f"An NLI model, if not {ENTAILMENT_MODEL}.")
    ] = None

    def warn_of_unread_training(self) -> None:
        """Say so if a flag tells how to fine-tune, and no signal does."""
        unread = self.given(ScorerSettings, but=_FOR_ANY_RANKING)
        if self.max_length:
            unread.pop("model", None)  # its tokens are counted
        if unread and "usefulness" not in (name.lstrip("-") for name in self.signals()):
            log.warning(
                "%s does nothing here, since no model is trained. To rank rows by fine-tuned "
                "models, give --signal usefulness.",
                flag_of(next(iter(unread))),
            )

    def signals(self, usual: Sequence[str] = ()) -> list[str]:
        """Return the signals that were named, or else the `usual` ones, and then any judge."""
        names = names_in(self.signal)
        return list(dict.fromkeys([*(names or usual), *(["judge"] if self.judge else [])]))
