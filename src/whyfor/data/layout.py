"""Which columns of a table hold what, by their names or else by a few of their cells."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.answers import OPEN_FORMATS
from whyfor.data.cells import CellError, quoted
from whyfor.data.chats import chain_in, speaker, turns_in
from whyfor.data.choices import WRONG_CHOICES, in_order, marks_of
from whyfor.data.columns import NAMES, ColumnFinder, Columns, cell_at, plain
from whyfor.text.checking.closings import calculates, closing, draws_conclusion
from whyfor.text.checking.conclusions import TOO_SLOW, compiled, conclusion, conclusion_by, is_bare

_ONE_CHOICE = re.compile(rf"({NAMES['one_choice'][0]})([a-z]|\d+)")
(_REPLY,) = NAMES["reply"]
_THOUGHTS = f"reasoning(content)?|cot|{NAMES['thoughts'][0]}"


@dataclass(frozen=True)
class ColumnLayout:
    #: What a row is: a question with an answer and a rationale, with a long answer, or alone.
    kind: Literal["rationales", "pairs", "questions"]
    #: The premise and the hypothesis, if `is_nli`.
    question: list[str]
    is_nli: bool = False
    context: tuple[str, ...] = ()
    image: tuple[str, ...] = ()
    #: With none, the choices are the labels, or the answers are open.
    choices: list[str] = field(default_factory=list)
    #: With none, the answer is what the chains end on.
    answer: str | None = None
    #: Whether a list there holds accepted answers, and not several labels.
    lists_answers: bool = False
    rationale: str | None = None
    #: What a model answered, beside its reasoning.
    reply: str | None = None
    answer_pattern: str | None = None
    #: If not, thoughts with no reply were cut off.
    thoughts_alone: bool = False
    id: str | None = None
    group: str | None = None
    by: str | None = None
    split: str | None = None
    gold_path: str | None = None

    @property
    def has_distractors(self) -> bool:
        """Whether the answer's column is one of those of the choices."""
        return self.answer in self.choices and len(self.choices) > 1


def find_asked(finder: ColumnFinder, columns: Columns) -> tuple[list[str], list[str]]:
    """The columns of the question, and those of the choices, if any."""
    finder.reserve("rating", columns.rating)
    for role in ("question", "choices"):
        finder.take_flagged(role, getattr(columns, role))
    finder.take_one("answer", None if _is_none(finder, columns.answer) else columns.answer)
    finder.take_one("rationale", columns.rationale)
    if not _is_none(finder, columns.context):
        finder.take_flagged("context", columns.context)
    if finder.find("question", *NAMES["question"]):
        if not (columns.question or finder.matching("hypothesis")):
            # COPA's "question" is only the word cause or effect.
            finder.taken["question"][:0] = finder.matching("premise")
    elif not _take_nli_pair(finder):
        if chat := conversation(finder, "user"):
            finder.taken["question"] = [chat]
        else:
            _take_instruction_and_input(finder)
        finder.need("question", *NAMES["text"])
    if columns.answer_format in OPEN_FORMATS:
        if columns.choices:
            raise InputError(f"--answer-format {columns.answer_format} takes no --choices.")
    elif not finder.find("choices", *NAMES["choices"], records=True):
        _take_choice_columns(finder)
    taken = finder.taken
    if columns.answer_format not in OPEN_FORMATS:
        _settle_choice_columns(finder)
    return taken.get("question") or taken["premise"] + taken["hypothesis"], taken.get("choices", [])


def find_passage(finder: ColumnFinder, columns: Columns) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns of the passage's text, and those of its pictures. Call it after the others."""
    if _is_none(finder, columns.context):
        return (), ()
    finder.find("context")  # An export may say which it is.
    opened = finder.opened()  # A record that holds the answer would give it away in every prompt.
    for role in ("context", "image"):
        (pattern,), found = NAMES[role], []
        for name in finder.matching(pattern):
            # PubMedQA's `context.contexts` stands beside its annotators' answers.
            fields = [each for each in finder.records.get(name, ()) if each in finder.free()]
            if inner := [each for each in fields if re.fullmatch(pattern, each[len(name) + 1 :])]:
                found += inner
            elif name in finder.table.columns and name not in opened:
                found.append(name)
        if found:
            finder.taken.setdefault(role, found)
    return tuple(finder.taken.get("context", ())), tuple(finder.taken.get("image", ()))


def _settle_choice_columns(finder: ColumnFinder) -> None:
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
        names = (*NAMES["answer"], "right|answer(correct|right)")
        answer = (finder.find if is_named else finder.need)("answer", *names)
        choices = [answer, *choices] if answer and set(choices) <= set(wrong) else choices
    else:
        choices = in_order(choices, marks_of(choices))
    if choices:
        finder.taken["choices"] = choices


def find_layout(finder: ColumnFinder, columns: Columns, need_rationale: bool) -> ColumnLayout:
    question, choices = find_asked(finder, columns)
    is_nli = "premise" in finder.taken
    has_no_gold = _is_none(finder, columns.answer)
    answer = None if has_no_gold else finder.find("answer", *NAMES["answer"])
    rationale = _find_rationale(finder, is_nli)
    if answer and not (rationale or choices) and _holds_chains(finder, answer, columns):
        finder.taken["rationale"] = finder.taken.pop("answer")
        rationale, answer = answer, None
    are_thoughts = re.fullmatch(_THOUGHTS, plain(rationale or ""))
    has_reply = are_thoughts or not (choices or is_nli or columns.rationale)
    replies = finder.matching(_REPLY) if has_reply else []
    reply = finder.find("reply", _REPLY) if len(replies) == 1 else None
    if columns.answer_pattern:
        try_pattern(finder, reply or rationale, columns.answer_pattern)
    elif not (answer or reply or has_no_gold or _concludes_in_prose(finder, rationale)):
        finder.need("answer")
    if need_rationale:
        finder.need("rationale")
    may_list = columns.answer_format in OPEN_FORMATS or "label" not in plain(answer or "")
    layout = ColumnLayout(
        "rationales",
        question,
        is_nli,
        choices=choices,
        answer=answer,
        lists_answers=may_list and not (choices or is_nli),
        rationale=rationale,
        reply=reply,
        answer_pattern=columns.answer_pattern,
        thoughts_alone=keeps_thoughts_alone(finder, rationale, reply),
    )
    layout = _with_ids(layout, finder, columns)
    context, image = find_passage(finder, columns)
    return replace(layout, context=context, image=image)


def find_question_layout(finder: ColumnFinder, columns: Columns) -> ColumnLayout:
    """The layout for reading questions and choices without their answers."""
    question, choices = find_asked(finder, columns)
    id_column = finder.find("id", *NAMES["id"])
    context, image = find_passage(finder, columns)
    return ColumnLayout("questions", question, False, context, image, choices, id=id_column)


def find_pair_layout(
    finder: ColumnFinder, columns: Columns, has_answers: bool = True
) -> ColumnLayout:
    for role in ("answer", "id", "gold_path"):
        finder.take_one(role, getattr(columns, role))
    finder.take_flagged("question", columns.question)
    if not (finder.find("question", *NAMES["question"]) or _take_instruction_and_input(finder)):
        finder.need("question", *NAMES["pair_question"])
    if not has_answers:
        return ColumnLayout("questions", finder.taken["question"])
    # Beside `b`, `a` is a choice.
    rarer = "reply" if finder.matching("b") else "a|reply"
    answer = finder.need("answer", *NAMES["pair_answer"], rarer)
    context = finder.find("context", *NAMES["pair_context"], records=True)
    layout = ColumnLayout(
        "pairs",
        finder.taken["question"],
        context=(context,) if context else (),
        answer=answer,
        gold_path=finder.find("gold_path"),
    )
    return _with_ids(layout, finder, columns)


def _with_ids(layout: ColumnLayout, finder: ColumnFinder, columns: Columns) -> ColumnLayout:
    """The layout with the columns that name a row, and those that sort it."""
    finder.take_one("id", columns.id)
    id_column, split = finder.find("id", *NAMES["id"]), finder.find("split", *NAMES["split"])
    for role in ("group", "by"):
        finder.take_one(role, getattr(columns, role))
    return replace(
        layout, id=id_column, split=split, group=finder.find("group"), by=finder.find("by")
    )


def _take_instruction_and_input(finder: ColumnFinder) -> bool:
    """In Alpaca's layout, the two together are the question."""
    instruction, given = finder.matching("instruction"), finder.matching("input")
    if instruction and given:
        finder.taken["question"] = instruction + given
    return bool(instruction and given)


def _concludes_in_prose(finder: ColumnFinder, rationale: str | None) -> bool:
    return bool(rationale and concludes(finder, rationale, in_prose=True))


def _is_none(finder: ColumnFinder, flag: object) -> bool:
    """Whether a flag says that no column has its role, as `--answer none` does."""
    return flag == "none" and "none" not in finder.names


def _holds_chains(finder: ColumnFinder, answer: str, columns: Columns) -> bool:
    """Whether the answer's column holds worked solutions, as GSM8K's does."""
    return is_wordy(finder, answer) if columns.answer_pattern else concludes(finder, answer)


def has_answers(finder: ColumnFinder, columns: Columns) -> bool:
    names = [re.escape(plain(columns.answer))] if columns.answer else NAMES["answer"]
    return any(map(finder.matching, names)) or any(concludes(finder, n) for n in finder.names)


def _find_rationale(finder: ColumnFinder, is_nli: bool) -> str | None:
    # e-SNLI's second and third explanations exist only outside its training split.
    if not finder.find("rationale", *NAMES["rationale"], *(["explanation1"] if is_nli else [])):
        if chat := conversation(finder, "assistant"):
            finder.taken["rationale"] = [chat]
        # A reply that shows its thoughts comes before a reference solution.
        replies = [name for name in finder.matching(_REPLY) if thinks(finder, name)]
        finder.find("rationale", *(re.escape(plain(name)) for name in replies))
    if not finder.find("rationale", *NAMES["part_of_rationale"], *NAMES["thoughts"]):
        replies = [name for name in finder.matching(_REPLY) if is_wordy(finder, name)]
        if replies and (solutions := finder.matching("solution")):
            raise finder.several("rationale", solutions + replies, "rationale")
    return finder.find("rationale", *NAMES["solution"], _REPLY, *NAMES["rarer_rationale"])


def _take_nli_pair(finder: ColumnFinder) -> bool:
    (premise,), (hypothesis,) = NAMES["premise"], NAMES["hypothesis"]
    if not (finder.matching(premise) and finder.matching(hypothesis)):
        return False
    return bool(finder.find("premise", premise) and finder.find("hypothesis", hypothesis))


def _take_choice_columns(finder: ColumnFinder) -> None:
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
                f"{quoted(family.values())}.",
                option="choices",
                advice="Name them in order with --choices.",
            )
        if len(run) > 1:
            runs.append(run)
    if len(runs) > 1:
        raise InputError(
            f"{finder.table.name} has several sets of columns that could be the choices: "
            f"{' or '.join(','.join(run) for run in runs)}.",
            option="choices",
            advice="Choose with --choices.",
        )
    if runs:
        finder.taken["choices"] = runs[0]


def conversation(finder: ColumnFinder, speaking: str) -> str | None:
    """The column of conversations in which that side speaks."""

    def speaks(cell: Any) -> bool:
        return any(speaker(turn) == speaking for turn in turns_in(cell))

    found = [name for name in finder.table.columns if any(_of_top_cells(finder, name, speaks))]
    if len(found) > 1 and speaking == "assistant":
        raise InputError(
            f"{finder.table.name} has several columns of conversations: {quoted(found)}.",
            option="rationale",
            advice="Choose with --rationale.",
        )
    flagged = [name for name in finder.taken.get("rationale", ()) if name in found]
    return next(iter(flagged or found), None)


def thinks(finder: ColumnFinder, column: str) -> bool:
    return any(_of_top_cells(finder, column, lambda cell: chain_in(cell, column).reply is not None))


def keeps_thoughts_alone(finder: ColumnFinder, chains: str | None, replies: str | None) -> bool:
    """Whether there are thoughts, and none of them has a reply."""
    if replies:
        return not any(_of_top_cells(finder, replies, lambda c: bool(chain_in(c, replies).text)))
    if not (chains and thinks(finder, chains)):
        return False
    return not any(_of_top_cells(finder, chains, lambda c: bool(chain_in(c, chains).reply)))


def is_wordy(finder: ColumnFinder, column: str) -> bool:
    return any(_of_top_cells(finder, column, lambda cell: not is_bare(chain_in(cell, column).text)))


def concludes(finder: ColumnFinder, column: str, in_prose: bool = False) -> bool:
    """Whether the column holds chains that end on an answer, marked as one unless `in_prose`."""

    def ends(cell: Any) -> bool:
        chain = chain_in(cell, column)
        if chain.reply or conclusion(text := chain.lines or chain.text):
            return True
        last = closing(text) if in_prose else ""
        return any(map(str.isdigit, last)) and (draws_conclusion(last) or calculates(text))

    return 2 * sum(_of_top_cells(finder, column, ends)) >= len(finder.top) > 0


def try_pattern(finder: ColumnFinder, column: str | None, pattern: str) -> None:
    """Refuse a bad `--answer-pattern` now, and not row by row."""
    compiled(pattern)

    def matches(cell: Any) -> bool:
        return bool(conclusion_by(pattern, chain_in(cell, column or "").text))

    try:
        if column and not sum(_of_top_cells(finder, column, matches)):
            log.warning("--answer-pattern matches nothing in a sample of %r.", column)
    except TimeoutError:
        raise InputError(f"{TOO_SLOW}.") from None


def _of_top_cells(finder: ColumnFinder, column: str, test: Callable[[Any], bool]) -> Iterator[bool]:
    for row in finder.top:
        with suppress(CellError):  # the real pass reports it, if the column is used
            yield test(cell_at(row, column))
