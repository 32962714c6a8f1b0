"""What the answer column means: a choice's text, letter or index, or a class label."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data import limits
from whyfor.data.cells import CellError, quoted
from whyfor.data.examples import Example
from whyfor.data.settings import ANSWER_FORMATS
from whyfor.text.checking.choices import choice_copied, choice_keyed, choice_written
from whyfor.text.checking.closings import draws_conclusion
from whyfor.text.checking.numbers import number_of
from whyfor.text.checking.phrases import VERDICTS
from whyfor.text.words import folded

NLI_LABELS: tuple[str, ...] = ("entailment", "neutral", "contradiction")
OPEN_FORMATS = ("open", "math")

_LETTER = re.compile(r"\(?[a-z]\)?")
#: Numbers that classes and ratings go by.
_CLASS_NUMBERS = range(-5, 11)
_NUMBER = re.compile(r"(\d{1,9})(?:\.0*)?")
#: Where more of the answers are not among the choices, the column or its reading is at fault.
_MISFIT_SHARE = 0.1


def _by_text(row: Example) -> str:
    if row.answer in row.choices:
        return row.answer
    # What may be a letter or an index is a choice's text only as written: "2" is not "two".
    may_be_key = _NUMBER.fullmatch(row.answer) or _by_letter(row)
    return _at(row, (choice_copied if may_be_key else choice_written)(row.answer, row.choices))


def _by_letter(row: Example) -> str:
    return _at(row, choice_keyed(row.answer, row.choices, row.keys))


def _at(row: Example, index: int | None) -> str:
    return row.choices[index] if index is not None and 0 <= index < len(row.choices) else ""


def _by_index(first: int) -> Callable[[Example], str]:
    def read(row: Example) -> str:
        match = _NUMBER.fullmatch(row.answer)
        return _at(row, int(match[1]) - first) if match else ""

    return read


#: Each gives the gold choice's text, or "" where it does not fit the row.
_READINGS = {"text": _by_text, "letter": _by_letter, "index0": _by_index(0), "index1": _by_index(1)}


@dataclass(frozen=True)
class AnswerReading:
    """How an answer column is read. Once many rows have shown that, it serves for any other."""

    #: open, labels, mixed, or one of `_READINGS`.
    form: str = "open"
    #: Each label by its `label_key`, in the order of the choices.
    labels: dict[str, str] = field(default_factory=dict)
    #: Whether a text may stand among letters, or a letter among texts. A sample may lack such rows.
    may_mix: bool = False

    def settle(self, row: Example) -> None:
        """Replace the answer by its choice's text. One that fits none raises `CellError`."""
        if self.form == "labels":
            row.answer = self.labels.get(label_key(row.answer), row.answer)
            row.choices = tuple(dict.fromkeys([*self.labels.values(), row.answer]))
            row.has_letters = False
        elif self.form != "open":
            if not (answer := _read(self.form, row) or (self.may_mix and _read("mixed", row))):
                raise CellError(
                    f"the answer {quoted([row.answer])} is not one of the choices "
                    f"({quoted(filter(None, row.choices))}). Correct it"
                )
            row.answer, row.choices = answer, tuple(filter(None, row.choices))


def _read(form: str, row: Example) -> str:
    if form != "mixed":
        return _READINGS[form](row)
    readings = {_by_text(row), _by_letter(row)} - {""}
    return readings.pop() if len(readings) == 1 else ""


def without_misfits(rows: list[Example], answer_format: str | None) -> list[Example]:
    """Leave out the few rows whose answer is no choice under the reading that fits the most."""
    best, fitting = "", list[Example]()
    for form in [answer_format] if answer_format else [*_READINGS, "mixed"]:
        own = [row for row in rows if _read(form, row)] if len(fitting) < len(rows) else []
        if len(own) > len(fitting):
            best, fitting = form, own
    if best.startswith("index") and not answer_format:
        _check_one_start(rows)
    # In a small file, one slip is already a large share.
    allowed = min(max(_MISFIT_SHARE * len(rows), math.sqrt(len(rows))), len(fitting) - 1)
    return fitting if len(rows) - len(fitting) <= allowed else rows


def _check_one_start(rows: Sequence[Example]) -> None:
    """If some indexes count from 0 and some from 1, most rows could be either."""
    from_0, from_1 = _READINGS["index0"], _READINGS["index1"]
    first = next((row for row in rows if from_0(row) and not from_1(row)), None)
    last = next((row for row in rows if from_1(row) and not from_0(row)), None)
    if first and last:
        raise InputError(
            f"{last.place}: the answer {last.answer!r} is not one of the choices unless they count "
            f"from 1, but they count from 0 in {first.place}. So other rows could mean either.",
            option="answer_format",
            advice="Number them alike. If only such rows are mistyped, give --answer-format index0 "
            "or index1.",
        )


def settle_answers(rows: Sequence[Example], answer_format: str | None) -> AnswerReading:
    """Replace each answer by its choice's text, under the one reading that fits every row."""
    formats = [answer_format] if answer_format else list(_READINGS)
    fits = {}
    for name in formats:
        if all(map(_READINGS[name], rows)):
            fits[name] = list(map(_READINGS[name], rows))
    if "letter" in fits:  # numbers that the file itself uses as labels are no indexes
        fits = {name: gold for name, gold in fits.items() if name in ("text", "letter")}
    if not fits:
        fits = {"mixed": _text_or_letter(rows, formats)}
    (name, answers), *others = fits.items()
    for other, rivals in others:
        for row, answer, rival in zip(rows, answers, rivals, strict=True):
            if answer != rival:
                raise InputError(
                    f"{row.place}: the answer {row.answer!r} could be {ANSWER_FORMATS[name]} "
                    f"({answer!r}) or {ANSWER_FORMATS[other]} ({rival!r}), and every row fits "
                    "both.",
                    option="answer_format",
                    advice=f"Settle it with --answer-format {' or '.join(fits)}.",
                )
    if name != "text":
        log.info(
            "Each answer is read as %s.", ANSWER_FORMATS.get(name, "a choice's text or letter")
        )
    for row, answer in zip(rows, answers, strict=True):
        row.answer = answer
        if "" in row.choices:
            row.choices = tuple(filter(None, row.choices))
    return AnswerReading(name, may_mix=name in ("text", "letter") and len(formats) > 1)


def _text_or_letter(rows: Sequence[Example], formats: list[str]) -> list[str]:
    """Read answers that mix texts and letters. Any other misfit is an error."""
    if len(formats) > 1 and all(answers := [_read("mixed", row) for row in rows]):
        return answers
    misfits = {name: [row for row in rows if not _READINGS[name](row)] for name in formats}
    likeliest = min(formats, key=lambda name: len(misfits[name]))
    if likeliest.startswith("index") and len(formats) > 1:
        _check_one_start(rows)
    row, count = misfits[likeliest][0], len(misfits[likeliest])
    raise InputError(
        f"{row.place}: the answer {quoted([row.answer])} is not one of the choices "
        f"({quoted(filter(None, row.choices))}) when read as {ANSWER_FORMATS[likeliest]}; "
        f"{count:,} of {len(rows):,} rows are like this. Correct it, or leave it empty to drop the "
        "row.",
        option="answer",
        advice="If it is right, check --answer and --answer-format.",
    )


def are_open(rows: Sequence[Example], answer_format: str | None) -> bool:
    """Labels are few, they recur from question to question, and as numbers they are small."""
    if answer_format:
        return answer_format in OPEN_FORMATS
    if any(row.also for row in rows):
        return True
    labels = {label_key(row.answer) for row in rows}
    concluding = sum(bool(row.concluded) or draws_conclusion(row.closing) for row in rows)
    if len(labels) == 1 and concluding:  # chains for one question
        return True
    is_of_chains = 2 * concluding > len(rows)
    if labels <= VERDICTS.keys():  # One file may hold a yes-or-no task and a true-or-false one.
        return is_of_chains and len(labels) > 2
    if is_of_chains and len({bool(_LETTER.fullmatch(label)) for label in labels}) > 1:
        return True  # Letters beside other answers show a mixture of tasks.
    asked = len({(row.question, label_key(row.answer)) for row in rows})
    if len(labels) > min(limits.LABELS, max(10, asked / 2)) or 2 < len(labels) == asked:
        return True
    numbers = [number_of(label) for label in labels]
    has_amounts = any(number is not None and number not in _CLASS_NUMBERS for number in numbers)
    if is_of_chains:  # Of the answers to sums, a few may be formulas or words.
        return has_amounts or (None not in numbers and len(labels) == asked)
    return has_amounts and None not in numbers


def announce_open(rows: Sequence[Example], answer_format: str | None) -> None:
    if answer_format not in OPEN_FORMATS:
        log.info("The answers are open. If the rows have choices, name them with --choices.")


def settle_labels(
    rows: Sequence[Example], is_nli: bool, answer_format: str | None
) -> AnswerReading:
    """Give rows that have no choices the set of labels as their choices."""
    spelling: dict[str, str] = {}
    counts = Counter(row.answer for row in rows)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        spelling.setdefault(label_key(label), label)
    first = int(answer_format == "index1")
    numbered = {str(index): label for index, label in enumerate(NLI_LABELS, first)}
    if is_nli and spelling.keys() <= set(NLI_LABELS):
        labels, spelling = NLI_LABELS, {label: label for label in NLI_LABELS}
    elif is_nli and _are_nli_indexes(set(spelling), set(numbered), answer_format):
        labels, spelling = NLI_LABELS, numbered
        log.info("Labels are read as %s.", ", ".join(map(" = ".join, numbered.items())))
    else:
        in_order = sorted(spelling, key=lambda key: (len(key) * key.isdigit(), key))
        labels = tuple(spelling[key] for key in in_order)
        _check_labels(labels, rows)
        if spelling.keys() <= {"true", "false", "yes", "no"} and len(labels) > 2:
            raise InputError(
                f"{rows[0].source[0]} spells its labels in two ways: {quoted(labels)}. "
                "Write true and false, or yes and no, throughout."
            )
    gold = {label: spelling[label_key(label)] for label in counts}
    for row in rows:
        row.choices, row.answer, row.has_letters = labels, gold[row.answer], False
    in_place = sorted(spelling.items(), key=lambda item: labels.index(item[1]))
    return AnswerReading("labels", dict(in_place))


def label_key(label: str) -> str:
    return folded(label).removesuffix(".0")


def _are_nli_indexes(labels: set[str], indexes: set[str], answer_format: str | None) -> bool:
    if answer_format:
        return answer_format.startswith("index") and labels <= indexes
    return labels == indexes  # two-way sets number their labels differently


def _check_labels(labels: tuple[str, ...], rows: Sequence[Example]) -> None:
    name, fix = rows[0].source[0], "If it has choices, name their columns with --choices."
    if len(labels) > limits.LABELS or len(labels) > max(10, len(rows) / 2):
        raise InputError(
            f"{name} has no choices column, and {len(labels):,} different answers in "
            f"{len(rows):,} rows. A label set has at most {limits.LABELS} labels, and they "
            "recur.",
            option="answer_format",
            advice=f"For open answers, give --answer-format open. {fix}",
        )
    if len(labels) < 2:
        raise InputError(
            f"{name} has no choices column, and its only answer is {quoted(labels)}.",
            option="choices",
            advice=fix,
        )
    if all(len(label) == 1 for label in labels):
        log.warning(
            "%s has no choices column, so the choices are %s. %s", name, quoted(labels), fix
        )
    else:
        log.info("The choices are the labels: %s (or give --answer-format open).", quoted(labels))
