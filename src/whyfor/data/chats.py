"""Chains of thought as they are saved: in conversations, and in `<think>` blocks."""

import re
from typing import Any, NamedTuple

from whyfor.data.cells import CellError, as_cell, quoted, text_of
from whyfor.data.literals import listed, literal
from whyfor.text.conclusions import conclusion

_SPEAKERS = dict.fromkeys(("user", "human", "prompter"), "user")
_SPEAKERS |= dict.fromkeys(("assistant", "gpt", "model", "bot", "chatgpt"), "assistant")
_THOUGHTS = ("reasoning_content", "reasoning", "thinking")
_OPENING = re.compile(r"<(?:think|thinking|reasoning)>|<\|begin_of_thought\|>")
_CLOSING = re.compile(r"</(?:think|thinking|reasoning)>|<\|end_of_thought\|>")
_TAG = re.compile(rf"{_OPENING.pattern}|{_CLOSING.pattern}|<\|(?:begin|end)_of_solution\|>")
_TURNS_AS_TEXT = re.compile(r"""\s*\[\s*\{\s*["'](?:role|content|from|value)["']""")

Turn = dict[str, Any]


class Chain(NamedTuple):
    #: The thoughts and then the reply, without tags.
    text: str
    #: What follows the thoughts. `None` where nothing marks them off.
    reply: str | None = None
    #: `no_assistant_turn` or `unclosed_think`.
    flaw: str = ""


def turns_in(cell: Any) -> list[Turn]:
    """The turns of a cell that holds a conversation, also as text; else none."""
    if isinstance(cell, str) and _TURNS_AS_TEXT.match(cell):
        cell = literal(cell.strip())
        if cell is None:
            raise CellError("the conversation is not valid JSON. Mend or remove it")
    is_chat = isinstance(cell, list) and all(isinstance(turn, dict) for turn in cell)
    is_chat = is_chat and any("role" in turn or "from" in turn for turn in cell)
    return cell if is_chat else []


def speaker(turn: Turn) -> str:
    return _SPEAKERS.get(str(turn.get("role") or turn.get("from")).strip().lower(), "")


def _last_reply(turns: list[Turn]) -> int | None:
    return max((n for n, turn in enumerate(turns) if speaker(turn) == "assistant"), default=None)


def _said(turn: Turn, key: str = "text") -> str:
    content = as_cell(turn.get("content") or turn.get("value"))
    if not isinstance(content, list):
        return text_of(content, "content") if key == "text" else ""
    parts = (part if isinstance(part, dict) else {"text": part} for part in content)
    return text_of([part.get(key, "") for part in parts], "content")


def question_in(cell: Any, column: str) -> str:
    """Of a conversation, all that the two sides said before the last reply."""
    if not (turns := turns_in(cell)):
        return text_of(cell, column)
    if not any(speaker(turn) == "user" for turn in turns):
        roles = quoted(str(turn.get("role") or turn.get("from")) for turn in turns)
        raise CellError(f"{column!r} has no turn by 'user' or 'human'. Its roles are {roles}")
    earlier = (_said(turn) for turn in turns[: _last_reply(turns)] if speaker(turn))
    return " ".join(filter(None, (_CLOSING.split(text)[-1].strip() for text in earlier)))


def chain_in(cell: Any, column: str) -> Chain:
    """Of a conversation, the last reply."""
    if not (turns := turns_in(cell)):
        steps = [] if cell == "[]" else listed(cell)
        if len(steps) > 1 and sum(map(_is_whole_chain, steps)) > 1:
            raise CellError(f"{column!r} lists several chains. Give each a row of its own")
        return _untagged(text_of(steps, column))
    if (last := _last_reply(turns)) is None:
        return Chain("", flaw="no_assistant_turn")
    turn = turns[last]
    # Some servers give the same thoughts under two names.
    thoughts = next(filter(None, (text_of(as_cell(turn.get(k)), column) for k in _THOUGHTS)), "")
    if thoughts := thoughts or _said(turn, "thinking"):
        return Chain(f"{thoughts}\n{_said(turn)}".strip(), _said(turn))
    return _untagged(_said(turn))


def _is_whole_chain(item: Any) -> bool:
    """And no sentence or step of one."""
    text = str(item)
    return bool(_CLOSING.search(text) or (". " in text.strip() and conclusion(text)))


def _untagged(text: str) -> Chain:
    if "<" not in text or not _TAG.search(text):
        return Chain(text)
    plain = "\n".join(filter(None, map(str.strip, _TAG.split(text))))
    # Some chat templates put the opening tag in the prompt, so a closing one is enough.
    *thoughts, reply = _CLOSING.split(text)
    if _OPENING.search(reply):
        return Chain(plain, "", "unclosed_think")
    return Chain(plain, _TAG.sub("", reply).strip() if thoughts else None)


def with_reply(turns: list[Turn], text: str) -> list[Turn]:
    """The conversation with `text` as the whole of its last reply."""
    sharegpt = "from" in turns[0]
    if (last := _last_reply(turns)) is None:
        turns, last = [*turns, {"from": "gpt"} if sharegpt else {"role": "assistant"}], len(turns)
    reply = {key: value for key, value in turns[last].items() if key not in _THOUGHTS}
    return [*turns[:last], reply | {"value" if sharegpt else "content": text}, *turns[last + 1 :]]
