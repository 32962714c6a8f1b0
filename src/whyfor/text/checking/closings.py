"""The sentence on which a text closes, past any pleasantries and checks."""

import re

from whyfor.text.lists import CUES
from whyfor.text.sentences import sentences

#: A closing sentence is looked for this near the end.
TAIL = 800
#: A longer text with no full stop was cut off. A shorter one may only lack it.
_LONGEST_UNSTOPPED = 2000

_END_TOKENS = re.compile(
    r"(?:\s*+(?:<[|｜](?!end_of_box)[\w▁]{1,30}[|｜]>|</s>|<eos>|<end_of_turn>)){1,4}\Z"
)
_PLEASANTRY = re.compile(rf"\W*(?:{CUES['pleasantry']})|~ ?[a-z]\w+\W*\Z", re.I)
CHECK = re.compile(rf"\W*(?:(?:{CUES['before_a_check']})[ -]){{0,4}}(?:{CUES['check']})", re.I)
#: A sentence that draws the conclusion opens with one of these.
CONCLUDING = re.compile(
    rf"[\W\d]{{0,8}}(?:(?:and )?(?:{CUES['concluding']})\b|{CUES['concluding_unspaced']})", re.I
)
_MUSING = re.compile(
    rf"\W*(?:step \d+\W+(?!.*=))?(?:(?:so|but|now|okay|ok|then),? )?(?:{CUES['musing']})", re.I
)
RETRACTION = re.compile(
    rf"^\W*(?:but |oh,? )?(?:{CUES['second_thought']})|\b(?:{CUES['mistake']})", re.I
)
#: This follows an answer that is named only to be ruled out.
REJECTED = re.compile(
    r"\W*(?:which )?is (?:wrong|incorrect|impossible|a contradiction"
    r"|not (?:right|correct|possible))"
)
GIVES_UP = re.compile(
    r"\bI (?:can ?not|can['’]t|am unable to) (?:help|answer|solve|determine)"
    r"|can(?: ?not|['’]t) be determined|(?:not enough|insufficient) information"
)
_FINISHED = re.compile(r"[.!?。！।][\"'”’)\]*$\s]*\Z")
_CLOSED = re.compile(
    r"(?:\\[\])]|\S\$|\S\*\*|```| \|"
    r"|\\end\{[\w*]+\}|[✓✔✅∎□■\U0001f300-\U0001faff])\W?\Z"
)
_DANGLING = re.compile(rf"(?:[-+*/×=,:;(\[{{\\^<$]|\b(?:{CUES['dangling']}))\Z")
_RESULT = re.compile(r"(?:[=:：]|\b(?:is|are))\s*+[^\w\s]{0,3}\s?(?:\d|[A-J]\W*\Z)")
_BARE = re.compile(r"\W*(?:(?i:option |choice )?[A-J]|[\d.,/]+ ?\w{0,12})\W*")
_OPTION = re.compile(r"\(?[A-J]\)(?: \S+){1,4}")
_FOOTNOTE = re.compile(r"[(\[]\d+[)\]]\.?")
_LISTED_OPTION = re.compile(r"[-*\s]*(?:Option )?\(?([A-J])(?:\)|:|\*\*)")
_FIGURE = re.compile(r"\d|\*\*|\\\(")
_WORD = r"\**+[^\W\d][\w&'-]*+\**+"
_ITEM = rf" *+(?:\d+[.)] +|[-*•] +)?{_WORD} *+"
#: An answer that is set off after its lead-in: a line of code, or a list of words.
_SET_OFF = re.compile(
    r"(?P<lead>:|r(?<=Answer)(?=\**\n))(?P<bold>\**+)\s++(?:```\w*\n(?P<code>[^\n`]+)\n```"
    rf"|(?P<words>{_ITEM}(?:\n{_ITEM})++|{_WORD}(?:, {_WORD})++"
    r"|(?<=\n)[a-z][a-z&' ]++)|`(?P<inline>[^\n`]+)`)"
    r"(?=(?:\n\n[^\n]*)?\Z)"
)
_CALCULATION = re.compile(r"\d[^=\n]{0,40}= ?[^\w\s]{0,3}\d|\d ?[+*×÷] ?\$?\d")


def tail_of(text: str, length: int = TAIL) -> str:
    """The end of a text, without a model's end-of-text tokens or MATH's drawings."""
    if text.endswith("[/asy]"):
        text = text.rpartition("[asy]")[0]
    tail = text[-length:].rstrip().replace("\r\n", "\n")
    if tail.endswith(">"):
        tail = tail[:-200] + _END_TOKENS.sub("", tail[-200:])
    may_set_off = not tail[-1:].isdigit() and (":" in tail or "Answer" in tail)
    return _SET_OFF.sub(_in_its_sentence, tail) if may_set_off else tail


def _in_its_sentence(found: re.Match[str]) -> str:
    """Left as they are, the lines of a list or a block would each be read as a sentence."""
    words = ", ".join(re.findall(_WORD, found["words"] or "")).replace("*", "")
    answer = words or f"`{found['code'] or found['inline']}`"
    return f"{found['lead'].strip(':')}:{found['bold']} {answer}."


def without_pleasantries(said: list[str]) -> list[str]:
    end = len(said)
    while end and _PLEASANTRY.match(said[end - 1]):
        end -= 1
    return said[:end]


def is_finished(text: str) -> bool:
    """Whether a text ends as a sentence or a formula does."""
    end = text[-20:]
    return bool(_FINISHED.search(end) or _CLOSED.search(end))


def closing(text: str) -> str:
    """The last sentence that may state an answer, or "" if the text breaks off or still muses."""
    every = sentences(tail := tail_of(text))
    if not (said := without_pleasantries(every)):
        return ""
    is_whole = len(said) < len(every) or is_finished(tail) or is_finished(said[-1])
    if not (is_whole or _lacks_only_a_stop(said[-1], len(text))):
        return ""
    *earlier, last = _before_the_check(said)
    if _MUSING.match(last) or last.endswith(("?", "？")) or _gives_up_on_a_number(last):
        return ""
    if earlier and _goes_through_options(earlier[-1], last):
        return ""
    return _before_a_remark([*earlier[-2:], last])


def _before_a_remark(said: list[str]) -> str:
    """The last sentence, unless it only remarks on an answer just before it."""
    *earlier, last = said
    for place, sentence in reversed(list(enumerate(earlier))):
        if CONCLUDING.match(sentence) or ("**" in sentence and _FIGURE.search(sentence)):
            is_no_remark = _FIGURE.search(last) or CONCLUDING.match(last)
            is_taken_back = any(map(RETRACTION.search, said[place + 1 :]))
            return last if is_no_remark or is_taken_back else sentence
    return last


def _gives_up_on_a_number(last: str) -> bool:
    """With no number in it, "it cannot be determined" may be one of the choices."""
    return bool(_FIGURE.search(last) and GIVES_UP.search(last))


def _goes_through_options(previous: str, last: str) -> bool:
    one, other = _LISTED_OPTION.match(previous), _LISTED_OPTION.match(last)
    return bool(one and other and ord(other[1]) == ord(one[1]) + 1 and "correct" not in last)


def _lacks_only_a_stop(last: str, length: int) -> bool:
    if _BARE.fullmatch(last):
        return length < _LONGEST_UNSTOPPED or len(last) > 1
    if length > _LONGEST_UNSTOPPED or _DANGLING.search(last[-12:]):
        return False
    return bool(CONCLUDING.match(last) or _RESULT.search(last) or _OPTION.fullmatch(last))


def _before_the_check(said: list[str]) -> list[str]:
    """A check of the answer ends on other numbers. One that concludes anew is no mere check."""
    for place in range(len(said) - 1, max(0, len(said) - 6), -1):
        if CHECK.match(said[place]):
            is_answered = CONCLUDING.match(said[place - 1]) or _FIGURE.search(said[place - 1])
            goes_on = any(
                RETRACTION.search(later) or (CONCLUDING.match(later) and _FIGURE.search(later))
                for later in said[place + 1 :]
            )
            return said[:place] if is_answered and not goes_on else said
    return said


def calculates(text: str) -> bool:
    """Whether a text works out a sum near its end."""
    return bool(_CALCULATION.search(text[-TAIL:]))


def draws_conclusion(sentence: str) -> bool:
    """Whether a closing sentence is one by its very form: "So ...", or a number or letter alone."""
    is_bare = _BARE.fullmatch(sentence) and not _FOOTNOTE.fullmatch(sentence)
    return bool(is_bare or CONCLUDING.match(sentence) or _OPTION.fullmatch(sentence))
