"""The conclusion that a chain of thought marks as one: `\\boxed{42}`, "the answer is 42"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from whyfor.core.errors import InputError
from whyfor.text.checking.closings import (
    CHECK,
    CONCLUDING,
    GIVES_UP,
    REJECTED,
    RETRACTION,
    TAIL,
    closing,
    is_finished,
    tail_of,
    without_pleasantries,
)
from whyfor.text.checking.notation import plain_math, undressed
from whyfor.text.checking.numbers import numbers_in
from whyfor.text.checking.quantities import unit_after
from whyfor.text.lists import CUES, word_table
from whyfor.text.sentences import sentences

#: In a finished text, a conclusion from this far up will do.
_FAR = 4000
_LONGEST = 300
#: `--answer-pattern` gets this long for one chain. A sound one takes a thousandth of it.
_SECONDS = 0.5
TOO_SLOW = (
    f"--answer-pattern takes over {_SECONDS} s on one chain. Simplify it: a repeat within a "
    "repeat, as in (a+)+, is the usual cause"
)

_ANNOUNCED = re.compile(
    r"(?P<heading>^[\W\d]{0,9}(?:the )?(?:final |correct )?answer[ *_:]*$)"
    r"|(?<![a-z])(?:answer|ans\b\.?|final result|(?:correct|right|best) (?:option|choice))"
    r"[*_\"']*(?:(?: to (?:the|this|your) (?:question|problem))?,?(?: then| therefore| here)?,?"
    r" (?:is|would be|will be|(?:should|must) be(?= \W{0,3}(?:\d|(?-i:[A-J])\b)))\b[ *]*:?"
    r"| ?(?:[:：]|=>?|→|[-–—](?= |(?-i:[A-J])\b))"
    r"|(?<!to answer)(?= \(?(?:(?-i:[A-J])|(?:option|choice) \w|[\d.,]+)\)?\.? *$))",
    re.IGNORECASE | re.MULTILINE,
)
#: Any text with an announcement has one of these, and they are far quicker to look for.
_MAY_ANNOUNCE = re.compile(r"ans(?:wer|(?<![a-z]ans))|final result|t option|t choice")
_LONGEST_LEAD_IN = 30
_FINAL = "(?: finale?| correct[ae]| corret?ta|nya| النهائية)?"
_COLON = r"[ *]*(?:[:：]|(?=\n))"
#: The announcements of other languages, each under its word for "answer".
_ANSWER_IS = {
    word: f"(?i){word}{_FINAL}(?:{verb or _COLON}|{_COLON})"
    for word, verb in word_table("answer_is").items()
}
_PIECES_OF_MARKS = (
    *("result", "t option", "t choice", "box", "#", "<", "[/", "a:", "*:"),
    *filter(str.isascii, _ANSWER_IS),
)
_OTHER_LETTER = re.compile(r"[^\x00-\x7f\u2010-\u2027]")  # Curled quotes and dashes are none.
_SUPPOSED = re.compile(
    r"\b(?:if|whether|suppose|assume|assuming|unless)(?: that)?(?: \w+){0,2} \Z", re.I
)
_NO_ANSWER = re.compile(
    r"(?:not|that|because|as follows|(?:indeed |also |still )?(?:correct|right|wrong"
    r"|incorrect|consistent|confirmed|verified|reasonable)(?=[.,!]|$| with))\b",
    re.IGNORECASE,
)
_SHORT_LABEL = re.compile(r"(?:^\**|(?<=[.\d] ))A\**:(?=[^\n]*(?:\n(?!\W*B\W)|\Z))", re.MULTILINE)
_HASHES = re.compile(r"(?<!\S)####[ \t]*([^\n#]{1,200})$", re.MULTILINE)
_NO_HEADING = re.compile(r"\W{0,4}(?:\d(?!\d?[.):]\** +\**[^\W\d])|frac|[A-J]\W*$)")
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?:\s*\{| +([^\s${}]+))")
_BRACE = re.compile(r"(?<!\\)[{}]")
_BETWEEN_BOXES = re.compile(r"(?:[\s$,;]|\\[(), ]|\\q?quad|\\text\{|\}|\b(?:or|and)\b|\b\w ?=)*")
_OR_ELSE = re.compile(r"[\s$,*]*(?:\\\))?,? *(or [^\n.]*(?:\.\d+)?)")
#: With one of these beside it, a box holds only a term of the answer.
_TERM_BEFORE = re.compile(r"(?:(?<![\w-])-|\d ?[-+*/] ?|\\(?:times|cdot) ?|\\(?:d?frac|sqrt)\{)\Z")
_TERM_AFTER = re.compile(r" ?(?:\^(?!\{?\\circ)|[+*/] ?\d|\\(?:times|cdot|pi|sqrt)\b)")
_END_OF_MATH = re.compile(r"\A\s*(?:\$+|\\[)\]])")
_TAGGED = re.compile(
    r"(?:<(?:final[_ ]?)?answer>|\[answer\]|<\|begin_of_box\|>)((?:(?!<answer>).)*?)"
    r"(?:</(?:final[_ ]?)?answer>|\[/answer\]|<\|end_of_box\|>)",
    re.IGNORECASE | re.DOTALL,
)
_JSON_FIELD = re.compile(
    r"""["'](?:final[_ ]?)?(?:answer|result)["']\s*:\s*"""
    r"""(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(?!null|None)([-+.\w]+))""",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([\\\"/]))")
_MARKUP = re.compile(r"\\(?:begin|end)\{[\w*]+\}|\\[a-z]+|</?\w+>")
_OPENING = re.compile(r"(?:\n>|[\s:：✅👉]|[*_#]+(?=\s)|\*+|- (?!\d)|```\w*)*")
#: An answer such as `] )` or `<`, which no sentence holds.
_SIGNS_ALONE = re.compile(
    r"(?:\*\*)?[ :]*((?!\*\*\s|\\[\[(]\s*\n|\$\$|```|[:{]\s*\n)[!-/:-@\[-`{-~≤≥≠][ -/:-@\[-`{-~]*?)"
    r"(?:(?<=\S)\.(?=\s|\Z)|[ ]*\Z|[ ]*(?=\n\n))"
)
_CONFIRMED = re.compile(rf"\b(?:{CUES['confirming']})\b|[✓✔✅]", re.I)
_CORRECTED = re.compile(r"n['’]t\b|\b(?:not|wrong|incorrect|mistake|should be|instead)\b", re.I)
_OBJECTION = re.compile(r"\W*(?:However|But)\b(?!.*\b(?:if|would|note|let|check|verify)\b)")
#: A last line such as "Difficulty: easy" needs no full stop.
_LABELLED = re.compile(r"(?!\W*(?:Step|Case|Wait))[-*\w ]{1,24}:\** \S+")
_SECOND_GUESS = re.compile(r"(?:Or|Alternatively|Maybe|Perhaps),?(?: [a-z]+){0,3} (\S+)")
_PROSE = re.compile(r"(?<![\\\w])[^\W\d]{2,} ")
_UNIT = re.compile(r"(?:(?:\\[,; ]|[ ~])++(?!thousand|[mb]illion)[a-z]{2,}(?:\^\{?\d\}?)?){1,3}")


class _Mark(NamedTuple):
    start: int
    answer: str
    #: The sentences that follow the answer.
    rest: list[str]
    #: A box, a tag or `####`, which prose does not overrule.
    is_firm: bool = True


class ChainEnding:
    """The end of a chain, and of any reply after it. It is read only once its answer is wanted."""

    __slots__ = ("_chain", "_closing", "_concluded", "_reply")

    def __init__(self, chain: str = "", reply: str = "", concluded: str | None = None) -> None:
        self._chain, self._reply, self._concluded = chain, reply, concluded
        self._closing: str | None = "" if reply else None

    @property
    def concluded(self) -> str:
        """The answer that it marks as one, in its own words."""
        if self._concluded is None:
            chain, reply = self._chain, self._reply
            self._concluded = _replied(reply, chain) if reply else conclusion(chain)
        return self._concluded

    @property
    def closing(self) -> str:
        """Where it marks no answer, the sentence on which it closes."""
        if self._closing is None:
            self._closing = "" if self.concluded else closing(self._chain)
        return self._closing

    def cut(self, characters: int) -> "ChainEnding":
        """The same ending, which holds no more than so much of its chain."""
        return ChainEnding("" if self._reply else self._chain[-characters:], "", self.concluded)


NO_ENDING = ChainEnding(concluded="")


def _replied(reply: str, thoughts: str) -> str:
    """What a model replies outweighs what it had thought."""
    if marked := conclusion(reply):
        return marked
    if is_bare(reply) and len(sentences(reply)) < 2:
        return reply
    last = closing(reply)
    return last if any(map(str.isdigit, last)) else conclusion(thoughts) or last


def conclusion(chain: str) -> str:
    """What the last marked conclusion says, or "".

    A guess is no conclusion if the chain takes it back, or goes on after it and breaks off.
    """
    if len(chain) <= TAIL and not _may_mark(chain):
        return ""
    tail = tail_of(chain)
    if mark := _last_mark(tail):
        return _upheld(mark, tail)
    if len(chain) <= TAIL or not is_finished(tail):
        return ""
    far = tail_of(chain, _FAR)
    if mark := max(_firm_marks(far), default=None):
        return _upheld(mark, far)
    # Some replies give the answer first, and then explain it.
    opening = chain[:_LONGEST].partition("\n")[0]
    mark = _last_mark(opening) if len(chain) < _FAR else None
    is_first = mark and mark.start < 16 and is_bare(mark.answer)
    return _upheld(mark._replace(rest=sentences(tail)), tail) if mark and is_first else ""


def _may_mark(text: str) -> bool:
    """Rule out most plain rationales, by a piece of each kind of mark."""
    if not text.isascii() and _OTHER_LETTER.search(text):
        return True
    lowered = text.lower()
    for piece in _PIECES_OF_MARKS:
        if piece in lowered:
            return True
    return "ans" in lowered and bool(_MAY_ANNOUNCE.search(lowered))


def _last_mark(text: str) -> _Mark | None:
    firm = max(_firm_marks(text), default=None)
    for start, end, is_heading in sorted(_announcements(text), reverse=True):
        if firm and start < firm.start:
            break
        mark = _announced(text, start, end, is_heading)
        # Only a number or a letter takes a box back.
        if mark and (not firm or _NO_HEADING.match(mark.answer)):
            return mark
    return firm


def _firm_marks(text: str) -> Iterator[_Mark]:
    if "box" in text and (box := _last_box(text)):
        yield box
    if "####" in text:
        for found in reversed(list(_HASHES.finditer(text))):
            rest = sentences(text[found.end() :])
            is_last = not without_pleasantries(rest) and not _ANNOUNCED.search(found[1])
            if (is_last or _NO_HEADING.match(found[1])) and (said := sentences(found[1])):
                # Whatever is added to it, cut off or not, is no further reasoning.
                rest = rest if any(map(RETRACTION.search, rest)) or len(rest) > 3 else []
                yield _Mark(found.start(), said[0], rest)
                break
    if "</" in text or "[/" in text or "<|" in text:
        for found in list(_TAGGED.finditer(text))[-1:]:
            yield _Mark(found.end(), _inside(found[1]), sentences(text[found.end() :]))
    if text.endswith(("}", "```")):
        for found in list(_JSON_FIELD.finditer(text))[-1:]:
            value = found[1] or found[2] or found[3] or ""
            value = _ESCAPE.sub(lambda code: code[2] or chr(int(code[1], 16)), value)
            yield _Mark(len(text), _inside(value.encode(errors="replace").decode()), [])


def _inside(field: str) -> str:
    field = field.strip()
    is_whole = is_bare(field) or not re.search(r"[.!?\n]|\d", field)
    return conclusion(field) or (field if is_whole else closing(field + "."))


def _last_box(text: str) -> _Mark | None:
    """The last box, with any that "or" or "and" joins to it, and the unit after it."""
    answer, first, last = "", 0, 0
    for opening in reversed(list(_BOX.finditer(text))[-8:]):
        content, end = (opening[1], opening.end()) if opening[1] else _braced(text, opening.end())
        if not content.strip(" .") or content == "{}":  # as in the instruction "put it in \boxed{}"
            continue
        if not answer:
            answer, first, last = content, opening.start(), end
        elif end <= first and _BETWEEN_BOXES.fullmatch(between := text[end:first]):
            if content != answer and re.search(r",|\b(?:or|and)\b", between):
                joint = " or " if "or" in between else ", "
                answer, first = content + joint + answer, opening.start()
        else:
            break
    before, after = text[:first][-20:], _END_OF_MATH.sub("", text[last : last + 80])
    if not answer or _TERM_BEFORE.search(before) or _TERM_AFTER.match(after):
        return None
    if REJECTED.match(after):
        return None
    if hedge := _OR_ELSE.match(text, last):
        answer += f" {hedge[1]}"
    elif any(map(str.isalpha, after)) or "%" in after:
        after = plain_math(after.partition("\n")[0])
        sign = after[:1] if after.startswith(("%", "°")) else ""
        answer += sign + unit_after(plain_math(answer) + sign, after[1:] if sign else f" {after}")
    # The sentence that holds the box does not come after it.
    return _Mark(first, answer, sentences(f"box{text[last:]}")[1:])


def _braced(text: str, start: int) -> tuple[str, int]:
    depth = 1
    for brace in _BRACE.finditer(text, start, start + 2 * _LONGEST):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : brace.start()], brace.end()
    return "", start


def _announcements(text: str) -> Iterator[tuple[int, int, bool]]:
    """Where each announcement of an answer starts and ends, and whether it is a heading."""
    lowered = text.lower()
    if cue := _MAY_ANNOUNCE.search(lowered):
        # The slow pattern starts just before it. Lower case may be longer, and so shift it.
        start = cue.start() - _LONGEST_LEAD_IN - (len(lowered) - len(text))
        for found in _ANNOUNCED.finditer(text, max(start, 0)):
            if not _SUPPOSED.search(text, max(0, found.start() - 40), found.start()):
                yield *found.span(), bool(found["heading"])
    if "A:" in text or "A**:" in text:
        yield from ((*found.span(), False) for found in _SHORT_LABEL.finditer(text))
    for word in filter(lowered.__contains__, _ANSWER_IS):
        yield from ((*found.span(), False) for found in re.finditer(_ANSWER_IS[word], text))


def _announced(text: str, start: int, end: int, is_heading: bool) -> _Mark | None:
    if signs := _SIGNS_ALONE.match(text, end):
        return _Mark(start, signs[1], sentences(text[signs.end() :]), is_firm=False)
    after = _OPENING.sub("", text[end:], count=1)
    if not after.strip() or _NO_ANSWER.match(after):
        return None
    # Without its verb, "36." would be taken for the number of a list's item.
    first, *rest = sentences(f"is {after}")
    answer = first[3:]
    has_figure = re.search(r"\d|\*\*", answer)
    is_sentence = len(answer.split()) > (6 if has_figure else 2)
    if is_sentence and len(without_pleasantries(rest)) > bool(has_figure):
        # "Answer:" may open the reasoning, and a heading a paragraph.
        later = closing(after)
        if re.search(r"\d", later) and (CONCLUDING.match(later) or (is_heading and not has_figure)):
            answer, rest = later, []
    return _Mark(start, answer, rest, is_firm=False) if answer else None


def _upheld(mark: _Mark, text: str) -> str:
    rest = without_pleasantries(mark.rest)
    if rest and (second := _SECOND_GUESS.fullmatch(rest[0])):
        mark = mark._replace(answer=f"{mark.answer.rstrip('.')} or {second[1]}")
    if not any(character.isalpha() for character in _MARKUP.sub("", " ".join(rest))):
        return _tidy(mark)
    ends_a_check = CHECK.match(rest[0]) and rest[-1][-1].isdigit()
    is_whole = len(rest) < len(mark.rest) or is_finished(text) or _LABELLED.fullmatch(rest[-1])
    if not (is_whole or ends_a_check) or GIVES_UP.search(rest[-1]):
        return ""
    is_confirmed = _CONFIRMED.search(rest[-1]) and not _CORRECTED.search(rest[-1])
    if is_confirmed or not (any(map(RETRACTION.search, rest)) or _concludes_anew(rest)):
        return _tidy(mark)
    last = RETRACTION.sub("", rest[-1]).lstrip(" ,:;.!—-")
    return last if len(last) < _LONGEST and closing(f"{last}.") else ""


def _concludes_anew(rest: list[str]) -> bool:
    """Whether an objection leads to a new answer: "But that omits tax. So it is 68."."""
    is_drawn = CONCLUDING.match(rest[-1]) or re.match(r"\w+,? (?:since|because)\b", rest[-1])
    return bool(is_drawn and re.search(r"\d", rest[-1]) and any(map(_OBJECTION.match, rest)))


def _tidy(mark: _Mark) -> str:
    answer = mark.answer.strip()[: 2 * _LONGEST]
    if answer.count("**") % 2:
        answer = f"**{answer}"
    if mark.is_firm and re.search(r"\d!\Z", answer):  # a factorial
        return answer
    # In a sentence, bold type and math tell the answer from the other numbers.
    is_marked_up = "\\(" in answer or "**" in answer.strip("*. ")
    return answer if is_marked_up and _PROSE.search(answer) else undressed(answer)


def is_bare(reply: str) -> bool:
    """Whether a reply is short enough to be an answer and no more."""
    return len(reply) < 200 and len(reply.split()) <= 6


def as_answer(stated: str) -> str:
    """A conclusion without the unit after its number: "42 apples" gives "42"."""
    _, (start, end) = next(numbers_in(stated), (None, (1, 1)))
    is_amount = not start and any(map(str.isdigit, stated[:end]))
    return stated[:end] if is_amount and _UNIT.fullmatch(stated[end:]) else stated


@lru_cache
def compiled(pattern: str) -> Any:
    """The user's `--answer-pattern`, or an error that says what is wrong with it."""
    import regex  # `re` has no time limit.

    try:
        found = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise InputError(f"--answer-pattern is no regular expression: {error}.") from None
    if found.groups > 1 and "answer" not in found.groupindex and "|" not in pattern:
        raise InputError(
            f"--answer-pattern has {found.groups} groups. Name the one that holds the answer "
            "(?P<answer>...), or write the others as (?:...)."
        )
    return found


def conclusion_by(pattern: str, chain: str) -> str:
    """The last match of the user's pattern, or "". It may raise `TimeoutError`."""
    expression, last = compiled(pattern), ""
    for match in expression.finditer(chain, timeout=_SECONDS):
        groups = [match["answer"]] if "answer" in expression.groupindex else match.groups()
        said = next(filter(None, groups or [match[0]]), "")
        last = said.strip() or last
    return undressed(last[: 2 * _LONGEST])
