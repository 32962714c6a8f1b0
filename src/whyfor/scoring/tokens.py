"""Items as token ids."""

from collections.abc import Sequence
from dataclasses import dataclass

from whyfor.data.prompts import SEPARATOR
from whyfor.errors import InputError
from whyfor.scoring.arms import Item
from whyfor.scoring.settings import Settings
from whyfor.training.backbones import Backbone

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


def separator(backbone: Backbone) -> int:
    return backbone.add_token(SEPARATOR) if backbone.is_t5 else backbone.tokenizer.bos_token_id


def encode(backbone: Backbone, items: Sequence[Item], settings: Settings) -> list[Encoded]:
    sep = separator(backbone)
    words = backbone.words
    (because,) = words.encode([" because"])
    lead = [sep, *because]
    texts = list({choice: None for item in items for choice in item.choices})
    spelled = dict(zip(texts, words.encode(texts), strict=True))
    stems = words.encode([item.stem for item in items])
    given = [item.reads or item.writes for item in items]
    rationales = words.encode([f" {text}" if text else "" for text in given])

    encoded = []
    for item, stem, whole in zip(items, stems, rationales, strict=True):
        answer, kept, end = spelled[item.answer], whole, words.end
        source, target = words.enclose(stem), words.enclose(answer)
        if len(source) + len(lead) > backbone.longest_input:
            raise InputError(
                f"Row {item.id}: its question and choices take {len(source)} tokens, and this "
                f"model reads {backbone.longest_input}. They are never cut: shorten or remove it."
            )
        if item.reads is not None:
            used = len(source) + len(lead)
            room = settings.max_length - used if used < settings.max_length else _LEAST_ROOM
            kept = _cut(whole, min(room, backbone.longest_input - used), settings.truncate)
            source = words.enclose([*stem, *lead, *kept])
        elif item.writes is not None:
            kept = _cut(whole, max(settings.target_length - len(target) - len(lead), 0), "end")
            target, end = words.enclose([*answer, *lead, *kept]), sep
        choices = [[*words.opening, *spelled[choice], end] for choice in item.choices]
        encoded.append(Encoded(source, target, choices, kept != whole, words.unknown in source))
    return encoded


def _cut(ids: list[int], room: int, where: str) -> list[int]:
    if len(ids) <= room:
        return ids
    tail = room // 2 if where == "middle" else 0
    return ids[: room - tail] + ids[len(ids) - tail :]
