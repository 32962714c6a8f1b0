"""Items as token ids."""

from collections.abc import Sequence
from dataclasses import dataclass

from whyfor.core.errors import InputError
from whyfor.data.examples import SEPARATOR
from whyfor.models.backbones import Backbone
from whyfor.models.decoders import Decoder
from whyfor.rationales.score.arms import Prompt
from whyfor.rationales.score.settings import ScorerConfig

Scorer = Backbone | Decoder

#: What parts a chain of thought from its answer. Plain words: a new token is slow to be learnt.
THEN_ANSWER = " Final answer:"
#: What parts the choices from a rationale, where no separator does.
_HEADING = " explanation:"
#: A rationale keeps this many tokens even after a question that fills `max_length` by itself.
_LEAST_ROOM = 32


@dataclass(frozen=True)
class Encoded:
    source: list[int]
    target: list[int]
    #: Each choice, up to and with the token that ends an answer.
    choices: list[list[int]]
    cut: bool
    #: Whether the tokenizer has no token for some of the text.
    unknown: bool


def separator(backbone: Scorer) -> int:
    if isinstance(backbone, Decoder):
        return backbone.words.encode(["\n"])[0][-1]
    own = backbone.family.separator(backbone.tokenizer)
    return backbone.add_token(SEPARATOR) if own is None else own


def longest_output(answers: Sequence[Sequence[int]], thinks: bool, settings: ScorerConfig) -> int:
    """The tokens that a model may write. After a chain, that leaves room for its answer."""
    answer = max(map(len, answers))
    return settings.target_length + answer + 8 if thinks else max(settings.target_length, answer)


def encode(backbone: Scorer, items: Sequence[Prompt], settings: ScorerConfig) -> list[Encoded]:
    sep = separator(backbone)
    words = backbone.words
    because, then, heading = words.encode([" because", THEN_ANSWER, _HEADING])
    lead = [sep, *because]
    if any(item.reads is not None for item in items):
        lead = {"paper": lead, "plain": heading, "flan": []}[settings.prompt]
    indent = " " if any(item.thinks for item in items) else words.indent
    texts = list({choice: None for item in items for choice in item.choices})
    spelled = dict(zip(texts, words.encode([indent + text for text in texts]), strict=True))
    parts = [item.flan_stem if settings.prompt == "flan" else (item.stem, "") for item in items]
    befores, afters = (words.encode([part[side] for part in parts]) for side in (0, 1))
    passages = words.encode([item.passage for item in items])
    given = [item.reads or item.writes for item in items]
    rationales = words.encode([f" {text}" if text else "" for text in given])

    encoded = []
    for item, before, after, passage, whole in zip(
        items, befores, afters, passages, rationales, strict=True
    ):
        answer, stem, kept = spelled[item.answer], before + after, whole
        end = sep if item.writes is not None and not item.thinks else words.end
        choices = [[*words.opening, *spelled[choice], end] for choice in item.choices]
        source, target = words.prompt(stem), words.enclose(answer)
        window = backbone.longest_input
        if isinstance(backbone, Decoder):  # its output takes places in the same window
            window -= longest_output(choices, item.thinks, settings)
        if len(source) + len(lead) > window:
            raise InputError(
                f"Row {item.id}: its question and choices take {len(source)} tokens, and this "
                f"model reads {max(window, 0)}. They are never cut: shorten or remove it."
            )
        if item.reads is not None:
            used = len(source) + len(lead)
            room = settings.max_length + len(passage) - used
            room = min(room if room > 0 else _LEAST_ROOM, window - used)
            kept = _cut(whole, room, settings.truncate)
            source = words.prompt([*before, *lead, *kept, *after])
        elif item.thinks:
            kept = _cut(whole, settings.target_length, settings.truncate)
            target = words.enclose([*kept, *then, *answer])
        elif item.writes is not None:
            kept = _cut(whole, max(settings.target_length - len(target) - len(lead), 0), "end")
            target = words.enclose([*answer, *lead, *kept])
        unknown = any(words.unknown in ids for ids in (stem, kept, answer))
        encoded.append(Encoded(source, target, choices, kept != whole, unknown))
    return encoded


def _cut(ids: list[int], room: int, where: str) -> list[int]:
    if len(ids) <= room:
        return ids
    tail = room // 2 if where == "middle" else 0
    return ids[: room - tail] + ids[len(ids) - tail :]
