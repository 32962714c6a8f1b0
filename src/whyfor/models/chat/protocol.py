"""What every text generator takes and gives."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

#: The shapes of chat templates' control tokens: <|im_end|>, </s>, <start_of_turn> and [INST].
_CONTROL_TOKEN = re.compile(r"<(?=[/|｜]?[^\W\d][^\s<>]{0,60}>)|\[(?=/?[A-Z][A-Z_]{2,30}\])")
#: A token that holds one digit, perhaps beside a space or a quote.
DIGIT_TOKEN = re.compile(r"\W*(\d)\W*")


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


Prompt = Sequence[Message]
Ending = Literal["complete", "empty", "cut_off", "filtered", "prompt_too_long", "error"]
#: A token of a reply, with the likeliest tokens in its place and their probabilities.
Token = tuple[str, Mapping[str, float]]


@dataclass(frozen=True)
class Request:
    """What is asked for beside the prompt."""

    max_tokens: int
    #: For a reply that is a JSON object of whole numbers: each key, and the values it may have.
    #: No values means any. Such a reply comes with `digit_chances`, where the backend has them.
    form: Mapping[str, Sequence[int]] | None = None


@dataclass(frozen=True)
class Reply:
    #: It never holds the model's thoughts.
    text: str
    ending: Ending = "complete"
    #: Whether the model thought first.
    thought: bool = False
    #: Each digit's place in `text`, with the probabilities of the digits that could stand there.
    digit_chances: dict[int, dict[str, float]] = field(default_factory=dict)
    #: What a server reported of its model.
    served_by: str = ""
    #: What a server said was wrong, where `ending` is "error".
    problem: str = ""

    @classmethod
    def of(
        cls, written: str, ending: Ending, tokens: Sequence[Token] = (), thought: bool = False
    ) -> "Reply":
        """The reply in all that a model has `written`, which may begin with thoughts."""
        from whyfor.data.chats import untagged  # An answer from a graph alone needs none of it.

        chain = untagged(written.encode(errors="replace").decode())  # JSON can split a character
        text = (chain.text if chain.reply is None else chain.reply).strip()
        thought = thought or chain.reply is not None or (ending == "cut_off" and not text)
        if ending == "complete" and not text:
            ending = "empty"
        return cls(text, ending, thought, _digit_chances(text, tokens))


def _digit_chances(text: str, tokens: Sequence[Token]) -> dict[int, dict[str, float]]:
    """The tokens may cover the thoughts too, or only the reply's start."""
    spelled = "".join(token for token, _ in tokens)
    if (start := spelled.rfind(text)) < 0:
        if not text.startswith(spelled.lstrip()):
            return {}
        start = len(spelled) - len(spelled.lstrip())
    found, place = {}, -start
    for token, likeliest in tokens:
        if (digit := DIGIT_TOKEN.fullmatch(token)) and 0 <= place + digit.start(1) < len(text):
            chances: dict[str, float] = {}
            for other, chance in likeliest.items():
                if rival := DIGIT_TOKEN.fullmatch(other):
                    chances[rival[1]] = chances.get(rival[1], 0.0) + chance
            found[place + digit.start(1)] = chances
        place += len(token)
    return found


Deliver = Callable[[int, Reply], None]


class TextGenerator(Protocol):
    """Decodes greedily. Call it through `generate`, which caches and leaves room to think."""

    name: str
    #: Whether the model behind the signature can change unseen.
    is_served: bool
    #: Whether the model thinks before it replies. `None` until that is known.
    thinks: bool | None

    @property
    def is_greedy(self) -> bool:
        """Whether the same prompt gets the same reply."""

    def signature(self) -> str:
        """What tells this generator from any other. It loads no model, and holds no key."""

    def reply_to(self, prompts: Sequence[Prompt], request: Request, deliver: Deliver) -> None:
        """Deliver each prompt's number and reply as soon as it is written, in any order."""


def defused(text: str) -> str:
    """Put a space inside whatever looks like a control token, so that it is read as text."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", text)


def without_system_role(prompt: Prompt) -> Prompt:
    """Fold the system message into the user's, for a model such as Gemma that takes none."""
    if prompt[0].role != "system":
        return prompt
    return [Message("user", f"{prompt[0].content}\n\n{prompt[1].content}"), *prompt[2:]]
