"""What every text generator takes and gives."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

#: The shapes of chat templates' control tokens: <|im_end|>, </s>, <start_of_turn> and [INST].
_CONTROL_TOKEN = re.compile(r"<(?=[/|｜]?[^\W\d][^\s<>]{0,60}>)|\[(?=/?[A-Z][A-Z_]{2,30}\])")


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


Prompt = Sequence[Message]
Ending = Literal["complete", "empty", "cut_off", "filtered", "prompt_too_long"]


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Ending = "complete"
    #: The likeliest first tokens, with their probabilities: if asked for, and the backend has them.
    first_tokens: dict[str, float] | None = None


class TextGenerator(Protocol):
    """Decodes greedily. Call it through `generate`, which caches."""

    @property
    def name(self) -> str: ...

    def signature(self) -> str:
        """What tells this generator from any other. It loads no model, and holds no key."""

    def reply_to(
        self,
        prompts: Sequence[Prompt],
        max_tokens: int,
        first_tokens: int,
        deliver: Callable[[int, Reply], None],
    ) -> None:
        """Deliver each prompt's number and reply as soon as it is written, in any order."""


def defused(text: str) -> str:
    """With a space inside whatever looks like a control token, so that it is read as text."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", text)
