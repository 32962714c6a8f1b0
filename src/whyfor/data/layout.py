"""Which columns of a table of questions, answers and rationales hold what."""

import re
from collections import defaultdict
from dataclasses import dataclass

from whyfor.core.errors import InputError
from whyfor.data.answers import OPEN_FORMATS
from whyfor.data.cells import quoted
from whyfor.data.chain_columns import (
    concludes,
    conversation,
    is_wordy,
    keeps_thoughts_alone,
    thinks,
    try_pattern,
)
from whyfor.data.choices import WRONG_CHOICES
from whyfor.data.columns import (
    ID_NAMES,
    QUESTION_NAMES,
    Columns,
    Finder,
    plain,
    take_instruction_and_input,
)
from whyfor.data.lettering import in_order, marks_of

_TEXT_NAMES = "text|sentence|input|inputs|review|claim|statement|tweet|post|goal|q"
_ANSWER_NAMES = (
    "answers?|answerkey|answertext|qans|labels?|gold|goldlabel|goldanswer|correct|"
    "(correct|right)(answer|choice|option)|target|groundtruth",
    "(answer|label|correct|gold)(index|idx|id|letter)|ans|class|key",
    "(final|expected|reference|accepted|true)answers?|answerstext|answeraliases",
    "rewardmodelgroundtruth|gts",  # verl's
    "gt|(gt|groundtruth|golden)answers?",
    "groundtruthsolution",  # OpenThoughts'
)
_REASON = "rationale|explanation|reason|reasoning|justification|cot|chainofthought"
_THOUGHT_NAMES = "thinking|thoughts?|chain|trace"
_REPLY_NAMES = "response|output|completion|generation|reply|deepseeksolution"
_SOLUTION_NAMES = "solution|why"
_RARER_CHAIN_NAMES = (
    "(solution)?steps",
    "(model|generated)(solution|response|output|text)",
    "facts",
)
_ABOUT_REASONS = "effort|tokens|length|count|type|score|level|complete"
_RATIONALE_NAMES = (
    f"({_REASON})s?|taskb|abstractiveexplanation|explanationopenended",
    f"(?!extractive|.*({_ABOUT_REASONS})$).*(rationale|explanation|reasoning).*|({_REASON})\\d+",
)
_CHOICES_NAMES = "(question|answer)?(choices|options)|candidates|endings|alternatives"
_PASSAGE_NAMES = "contexts?|passages?|paragraphs?|article|story"
_IMAGE_NAMES = r"(images?|img|picture|photo)(url|path|file|filename|name|id|\d+)?"
_ONE_CHOICE = re.compile(
    r"(choices?|options?|opt|op|qop|answer(?:choice|option)?|ans|ending|alternative|candidate|sol|)"
    r"([a-z]|\d+)"
)


@dataclass(frozen=True)
class ColumnLayout:
    question: list[str]  # the premise and the hypothesis, if `is_nli`
    is_nli: bool
    choices: list[str]  # none: the label set
    answer: str | None  # none: what the chains end on
    lists_answers: bool  # whether a list there holds accepted answers, and not several labels
    rationale: str | None
    reply: str | None  # what a model answered, beside its reasoning
    id: str | None
    group: str | None
    by: str | None
    split: str | None
    answer_pattern: str | None = None
    thoughts_alone: bool = False  # if not, thoughts with no reply were cut off
    context: tuple[str, ...] = ()
    image: tuple[str, ...] = ()


def find_asked(finder: Finder, columns: Columns) -> tuple[list[str], list[str]]:
    """The columns of the question, and those of the choices, if any."""
    finder.reserve("rating", columns.rating)
    for role in ("question", "choices"):
        finder.take_flagged(role, getattr(columns, role))
    finder.take_one("answer", None if _has_no_gold(finder, columns) else columns.answer)
    finder.take_one("rationale", columns.rationale)
    if finder.find("question", QUESTION_NAMES):
        if not (columns.question or finder.matching("hypothesis")):
            # COPA's "question" is only the word cause or effect.
            finder.taken["question"][:0] = finder.matching("premise")
    elif not _take_nli_pair(finder):
        if chat := conversation(finder, "user"):
            finder.taken["question"] = [chat]
        else:
            take_instruction_and_input(finder)
        finder.find("question", _TEXT_NAMES) or finder.need("question", "instruction")
    if columns.answer_format in OPEN_FORMATS:
        if columns.choices:
            raise InputError(f"--answer-format {columns.answer_format} takes no --choices.")
    elif not finder.find("choices", _CHOICES_NAMES, records=True):
        _take_choice_columns(finder)
    taken = finder.taken
    if columns.answer_format not in OPEN_FORMATS:
        _settle_choice_columns(finder)
    return taken.get("question") or taken["premise"] + taken["hypothesis"], taken.get("choices", [])


def find_passage(finder: Finder, columns: Columns) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns of the passage's text, and those of its pictures. Call it after the others."""
    if columns.context == "none" and "none" not in finder.names:
        return (), ()
    finder.take_flagged("context", columns.context)
    for role, pattern in (("context", _PASSAGE_NAMES), ("image", _IMAGE_NAMES)):
        if found := [name for name in finder.matching(pattern) if name in finder.table.columns]:
            finder.taken.setdefault(role, found)
    return tuple(finder.taken.get("context", ())), tuple(finder.taken.get("image", ()))


def _settle_choice_columns(finder: Finder) -> None:
    """Wrong answers need the right one beside them. Lettered columns go by their letters."""
    is_named, pattern = "choices" in finder.taken, WRONG_CHOICES
    for bare in ("wrong", "incorrect"):  # repeated: `Wrong (2)`, or `Wrong.1` from pandas
        alike = finder.matching(rf"{bare}\d*", is_named)
        if len(alike) > 1 and plain(alike[0]) == bare:
            pattern += f"|{bare}"
    wrong = finder.matching(pattern, taken_too=is_named)
    choices = finder.taken.get("choices", wrong)
    if set(choices) & set(wrong):
        finder.taken.pop("choices", None)  # the answer may be among them
        names = (*_ANSWER_NAMES, "right|answer(correct|right)")
        answer = (finder.find if is_named else finder.need)("answer", *names)
        choices = [answer, *choices] if answer and set(choices) <= set(wrong) else choices
    else:
        choices = in_order(choices, marks_of(choices))
    if choices:
        finder.taken["choices"] = choices


def has_usual_column(finder: Finder, role: str, name: str | None = None) -> bool:
    """Whether a column, or this one, has a name by which the role is found."""
    patterns = {
        "question": (QUESTION_NAMES, _TEXT_NAMES, "premise|sentence1|instruction"),
        "answer": _ANSWER_NAMES,
        "rationale": (*_RATIONALE_NAMES, _THOUGHT_NAMES, _SOLUTION_NAMES, _REPLY_NAMES),
    }
    found = [column for pattern in patterns[role] for column in finder.matching(pattern)]
    return name in found if name else bool(found)


def find_layout(finder: Finder, columns: Columns, need_rationale: bool) -> ColumnLayout:
    question, choices = find_asked(finder, columns)
    is_nli = "premise" in finder.taken
    has_no_gold = _has_no_gold(finder, columns)
    answer = None if has_no_gold else finder.find("answer", *_ANSWER_NAMES)
    rationale = _find_rationale(finder, is_nli)
    if answer and not (rationale or choices) and _holds_chains(finder, answer, columns):
        rationale, answer = (
            finder.taken.setdefault("rationale", finder.taken.pop("answer"))[0],
            None,
        )
    are_thoughts = re.fullmatch(f"reasoning(content)?|cot|{_THOUGHT_NAMES}", plain(rationale or ""))
    has_reply = are_thoughts or not (choices or is_nli or columns.rationale)
    replies = finder.matching(_REPLY_NAMES) if has_reply else []
    reply = finder.find("reply", _REPLY_NAMES) if len(replies) == 1 else None
    if columns.answer_pattern:
        try_pattern(finder, reply or rationale, columns.answer_pattern)
    elif not (answer or reply or has_no_gold or _concludes_in_prose(finder, rationale)):
        finder.need("answer")
    if need_rationale:
        finder.need("rationale")
    finder.take_one("id", columns.id)
    id_column, split = finder.find("id", *ID_NAMES), finder.find("split", "whyforsplit", "split")
    for role in ("group", "by"):
        finder.take_one(role, getattr(columns, role))
    context, image = find_passage(finder, columns)
    return ColumnLayout(
        question=question,
        is_nli=is_nli,
        choices=choices,
        answer=answer,
        lists_answers=columns.answer_format in OPEN_FORMATS or "label" not in plain(answer or ""),
        rationale=rationale,
        reply=reply,
        id=id_column,
        group=finder.find("group"),
        by=finder.find("by"),
        split=split,
        answer_pattern=columns.answer_pattern,
        thoughts_alone=keeps_thoughts_alone(finder, rationale, reply),
        context=context,
        image=image,
    )


def _concludes_in_prose(finder: Finder, rationale: str | None) -> bool:
    return bool(rationale and concludes(finder, rationale, in_prose=True))


def _has_no_gold(finder: Finder, columns: Columns) -> bool:
    """`--answer none`, where a column only looks like the gold answer."""
    return columns.answer == "none" and "none" not in finder.names


def _holds_chains(finder: Finder, answer: str, columns: Columns) -> bool:
    """As GSM8K's `answer` does."""
    return is_wordy(finder, answer) if columns.answer_pattern else concludes(finder, answer)


def has_answers(finder: Finder, columns: Columns) -> bool:
    names = [re.escape(plain(columns.answer))] if columns.answer else _ANSWER_NAMES
    return any(map(finder.matching, names)) or any(concludes(finder, n) for n in finder.names)


def _find_rationale(finder: Finder, is_nli: bool) -> str | None:
    # e-SNLI's second and third explanations exist only outside its training split.
    if not finder.find("rationale", _RATIONALE_NAMES[0], *["explanation1"] * is_nli):
        if chat := conversation(finder, "assistant"):
            finder.taken["rationale"] = [chat]
        # A reply that shows its thoughts comes before a reference solution.
        replies = [name for name in finder.matching(_REPLY_NAMES) if thinks(finder, name)]
        finder.find("rationale", *(re.escape(plain(name)) for name in replies))
    if not finder.find("rationale", _RATIONALE_NAMES[1], _THOUGHT_NAMES):
        replies = [name for name in finder.matching(_REPLY_NAMES) if is_wordy(finder, name)]
        if replies and (solutions := finder.matching("solution")):
            raise InputError(
                f"{finder.table.name} has several columns that could be the rationale: "
                f"{quoted(solutions + replies)}. Choose with --rationale."
            )
    return finder.find("rationale", _SOLUTION_NAMES, _REPLY_NAMES, *_RARER_CHAIN_NAMES)


def _take_nli_pair(finder: Finder) -> bool:
    premise, hypothesis = "premise|sentence1", "hypothesis|sentence2"
    if not (finder.matching(premise) and finder.matching(hypothesis)):
        return False
    return bool(finder.find("premise", premise) and finder.find("hypothesis", hypothesis))


def _take_choice_columns(finder: Finder) -> None:
    """Columns numbered or lettered from the start: `A`, `B`, ... or `option_1`, `option_2`, ..."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for name in finder.free():
        if match := _ONE_CHOICE.fullmatch(plain(name)):
            stem, mark = match.groups()
            position = int(mark) if mark.isdecimal() else ord(mark) - ord("a") + 1
            families[stem + ("#" if mark.isdecimal() else "")][position] = name
    if families.keys() - {"#", ""} and "#" in families:  # bare numbers are the least sure
        del families["#"]
    runs = []
    for stem, family in families.items():
        start = position = 0 if 0 in family else 1
        while position in family:
            position += 1
        run = [family[n] for n in range(start, position)]
        if len(run) > 1 and len(run) < len(family) and stem:
            raise InputError(
                f"{finder.table.name} skips a number or letter in its choice columns: "
                f"{quoted(family.values())}. Name them in order with --choices."
            )
        if len(run) > 1:
            runs.append(run)
    if len(runs) > 1:
        raise InputError(
            f"{finder.table.name} has several sets of columns that could be the choices: "
            f"{' or '.join(','.join(run) for run in runs)}. Choose with --choices."
        )
    if runs:
        finder.taken["choices"] = runs[0]
