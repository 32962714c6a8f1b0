"""Chains of thought as they are saved: in conversations, and in `<think>` blocks."""

import re
from typing import Any, NamedTuple

from whyfor.data.cells import CellError, all_text, as_cell, quoted, text_of
from whyfor.data.records import listed, literal, nested
from whyfor.text.checking.conclusions import conclusion
from whyfor.text.sentences import sentences

_SPEAKERS = dict.fromkeys(("user", "human", "prompter"), "user")
_SPEAKERS |= dict.fromkeys(("assistant", "gpt", "model", "bot", "chatgpt"), "assistant")
_THOUGHTS = ("reasoning_content", "reasoning", "thinking")
#: Where a part of the type `thinking` or `reasoning` keeps its text, which may be parts again.
_THOUGHT_FIELDS = (*_THOUGHTS, "text", "content", "summary")
_THOUGHT_TAG = "(?i:think|thinking|reasoning|thoughts?|scratchpad|seed:think)"
_OPENING = re.compile(
    rf"<{_THOUGHT_TAG}>|<\|(?:begin_of_thought|START_THINKING)\|>|\[THINK\]|◁think▷"
)
_CLOSING = re.compile(
    rf"</{_THOUGHT_TAG}>|<\|(?:end_of_thought|END_THINKING)\|>|\[/THINK\]|◁/think▷"
)
#: These count as tags only beside thoughts: by itself, `<output>` may be HTML.
_REPLY_TAG = re.compile(
    r"</?(?i:output|response|solution|reflection)>"
    r"|<\|(?:(?:begin|end)_of_solution|(?:START|END)_RESPONSE)\|>"
)
#: All that may be a tag. One pattern with a plain start is many times quicker than the three.
_ANY_TAG = re.compile(r"<[/|]?[\w:]{5,20}\|?>")
_RARE_TAG = re.compile(r"\[/?THINK\]|◁/?think▷")
_CHANNEL = re.compile(
    r"(?:<\|start\|>[^<]{0,80})?<\|channel\|>(\w+)[^<]{0,80}(?:<\|constrain\|>\w+)?<\|message\|>"
    r"|<\|(?:end|return|call|message)\|>|<\|start\|>\w*"
)
_STEP_FIELDS = ("text", "content", "step", "explanation")
_TURNS_AS_TEXT = re.compile(r"""\s*\[\s*\{\s*["'](?:role|content|from|value)["']""")
_PARTS_AS_TEXT = re.compile(r"""\s*\[\s*\{\s*["'](?:type|thinking|text)["']""")

Turn = dict[str, Any]


class Chain(NamedTuple):
    #: The thoughts and then the reply, without tags.
    text: str
    #: What follows the thoughts. `None` where nothing marks them off.
    reply: str | None = None
    #: `no_assistant_turn` or `unclosed_think`.
    flaw: str = ""
    #: Of a list of steps, the same text with a line for each.
    lines: str = ""


def turns_in(cell: Any) -> list[Turn]:
    """The turns of a cell that holds a conversation, also as text; else none."""
    if isinstance(cell, str):
        if not _TURNS_AS_TEXT.match(cell):
            return []
        if (cell := literal(cell.strip())) is None:
            raise CellError("the conversation is not valid JSON. Mend or remove it")
    is_chat = isinstance(cell, list) and all(isinstance(turn, dict) for turn in cell)
    is_chat = is_chat and any("role" in turn or "from" in turn for turn in cell)
    return cell if is_chat else []


def speaker(turn: Turn) -> str:
    return _SPEAKERS.get(str(turn.get("role") or turn.get("from")).strip().lower(), "")


def is_reply(cell: Any) -> bool:
    """Whether a cell is one message by the assistant."""
    return isinstance(cell, dict) and "content" in cell and speaker(cell) == "assistant"


def _last_reply(turns: list[Turn]) -> int | None:
    return max((n for n, turn in enumerate(turns) if speaker(turn) == "assistant"), default=None)


def _content(turn: Turn) -> Any:
    return as_cell(turn.get("content") or turn.get("value"))


def thoughts_and_text(content: Any) -> tuple[str, str]:
    """A message's content as its thoughts and its other text, also where it lists typed parts."""
    if isinstance(content, str):
        return "", text_of(content, "content")
    thoughts, texts = list[Any](), list[Any]()
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            texts.append(part)
        elif part.get("type") in _THOUGHTS or part.get("thought") in ("true", True):
            held = next(filter(None, map(part.get, _THOUGHT_FIELDS)), "")
            thoughts.append(" ".join(thoughts_and_text(held)))
        else:
            texts.append(part.get("text"))
            thoughts.append(part.get("thinking"))
    return text_of(as_cell(thoughts), "content"), text_of(as_cell(texts), "content")


def images_in(cell: Any) -> str:
    """What a conversation holds of the pictures that it shows, such as their addresses."""
    if not (turns := turns_in(cell)):
        return ""
    contents = [turn.get("content") for turn in turns]
    parts = [part for content in contents if isinstance(content, list) for part in content]
    shown = [p for p in parts if isinstance(p, dict) and "image" in str(p.get("type"))]
    return all_text(as_cell(shown)) if shown else ""


def _are_parts(cell: Any) -> bool:
    """Whether a cell is a message's content in typed parts, and no list of steps."""
    is_list = isinstance(cell, list) and all(isinstance(part, dict) for part in cell)
    return is_list and any(part.get("type") in _THOUGHTS for part in cell)


def question_in(cell: Any, column: str) -> str:
    """A cell's text. In a conversation, that is all that was said before the last reply."""
    if not (turns := turns_in(cell)):
        return text_of(cell, column)
    if not any(speaker(turn) == "user" for turn in turns):
        roles = quoted(str(turn.get("role") or turn.get("from")) for turn in turns)
        raise CellError(f"{column!r} has no turn by 'user' or 'human'. Its roles are {roles}")
    said = (turn for turn in turns[: _last_reply(turns)] if speaker(turn))
    earlier = (thoughts_and_text(_content(turn))[1] for turn in said)
    return " ".join(filter(None, (_CLOSING.split(text)[-1].strip() for text in earlier)))


def chain_in(cell: Any, column: str) -> Chain:
    """The chain in a text, a list of steps, a message, its parts or a conversation."""
    if isinstance(cell, str) and not cell.lstrip().startswith("["):
        return untagged(text_of(cell, column))
    if isinstance(cell, str) and _PARTS_AS_TEXT.match(cell):
        cell = nested(cell)
    if turns := turns_in(cell):
        last = _last_reply(turns)
        return Chain("", flaw="no_assistant_turn") if last is None else _of_message(turns[last])
    if is_reply(cell):
        return _of_message(cell)
    if _are_parts(cell):
        return _of_message({"content": cell})
    return _of_steps([] if cell == "[]" else listed(cell), column)


def _of_message(turn: Turn) -> Chain:
    inner, text = thoughts_and_text(_content(turn))
    # Some servers give the same thoughts under two names.
    beside = (" ".join(thoughts_and_text(as_cell(turn.get(key)))).strip() for key in _THOUGHTS)
    if thoughts := next(filter(None, beside), inner):
        return Chain(f"{thoughts}\n{text}".strip(), text)
    return untagged(text)


def steps_in(cell: Any, column: str) -> list[str]:
    """The items of a list of steps. Of a text, its paragraphs, or else its lines or sentences."""
    chain = chain_in(cell, column)
    if chain.lines:
        return [text_of(_step_text(step), column) for step in listed(cell)]
    cuts = (re.split(r"\n\s*\n", chain.text), chain.text.splitlines(), sentences(chain.text))
    parts = ([part.strip() for part in cut if part.strip()] for cut in cuts)
    return next((found for found in parts if len(found) > 1), [chain.text])


def _of_steps(steps: list[Any], column: str) -> Chain:
    texts = list(filter(None, (text_of(_step_text(step), column) for step in steps)))
    if len(texts) < 2:
        return untagged("".join(texts))
    if _are_whole_chains(texts, column):
        raise CellError(f"{column!r} lists several chains. Give each a row of its own")
    chain = untagged(" ".join(texts))
    return chain if chain.reply is not None else chain._replace(lines="\n".join(texts))


def _step_text(step: Any) -> Any:
    """A step's text. In a record it is the longest field, since `step` may be a number."""
    if not isinstance(step, dict):
        return step
    texts = [step[field] for field in _STEP_FIELDS if isinstance(step.get(field), str)]
    return max(texts, key=len, default=step)


def _are_whole_chains(texts: list[str], column: str) -> bool:
    """Whether the texts are several chains. Of one chain's steps, only the last few conclude."""
    if sum(bool(_CLOSING.search(text)) for text in texts) > 1:
        return True
    if "step" in column.lower():
        return False
    whole = sum(". " in text and bool(conclusion(text)) for text in texts[:-1])
    return 2 * whole >= len(texts) and ". " in texts[-1]


def untagged(text: str) -> Chain:
    # Each search of a long chain counts, and one for a single character is the quickest.
    tags = list(_ANY_TAG.finditer(text)) if "<" in text else []
    if text.startswith("analysis") or (tags and any("channel" in tag[0] for tag in tags)):
        tags = list(_ANY_TAG.finditer(text := _without_channels(text)))
    if ("K" in text and "THINK]" in text) or ("▷" in text and "think▷" in text):
        tags = list(_RARE_TAG.finditer(text))
    if not tags:
        return Chain(text)
    has_thoughts = any(_OPENING.match(tag[0]) or _CLOSING.match(tag[0]) for tag in tags)
    parts: list[str] = []
    start, reply_from, is_open = 0, None, False
    for tag in tags:
        opens, closes = _OPENING.match(tag[0]), _CLOSING.match(tag[0])
        if opens or closes or ((has_thoughts or "|" in tag[0]) and _REPLY_TAG.match(tag[0])):
            parts.append(text[start : tag.start()].strip())
            start, is_open = tag.end(), bool(opens or (is_open and not closes))
            # Some chat templates put the opening tag in the prompt, so a closing one is enough.
            reply_from = len(parts) if closes else reply_from
    if not parts:
        return Chain(text)
    parts.append(text[start:].strip())
    plain = "\n".join(filter(None, parts))
    if is_open:
        return Chain(plain, "", "unclosed_think")
    return Chain(plain, None if reply_from is None else "\n".join(parts[reply_from:]).strip())


def _without_channels(text: str) -> str:
    """Gemma's and gpt-oss's channels become `<think>` tags, the latter even without their marks."""
    text = text.replace("<|channel>thought", "<think>").replace("<channel|>", "</think>")
    if text.startswith("analysis") and "assistantfinal" in text:
        return text.removeprefix("analysis").replace("assistantfinal", "</think>")
    if "<|channel|>" not in text:
        return text
    tags = {"analysis": "<think>", "final": "</think>"}
    return _CHANNEL.sub(lambda mark: tags.get(mark[1], "\n"), text).strip()


def with_reply(turns: list[Turn], text: str) -> list[Turn]:
    """The conversation with `text` as the whole of its last reply."""
    sharegpt = "from" in turns[0]
    if (last := _last_reply(turns)) is None:
        turns, last = [*turns, {"from": "gpt"} if sharegpt else {"role": "assistant"}], len(turns)
    reply = {key: value for key, value in turns[last].items() if key not in _THOUGHTS}
    return [*turns[:last], reply | {"value" if sharegpt else "content": text}, *turns[last + 1 :]]
