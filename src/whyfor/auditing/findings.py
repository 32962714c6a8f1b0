"""What is wrong with a corpus's rationales, found without any training."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from whyfor.auditing.chains import ending_fault, loops
from whyfor.auditing.naming import answer_spans, named_choices
from whyfor.core.progress import tracked
from whyfor.data.corpus import Corpus, in_full
from whyfor.data.examples import Example, class_of, question_keys
from whyfor.text.wording import ANNOUNCING, NEGATION, bases
from whyfor.text.words import STOP_WORDS

#: For each kind: what it is, and what to do about it.
KINDS = {
    "names_answer": (
        "The rationale names the answer",
        "TREU counts this as help. Score with --controls to see what help remains.",
    ),
    "names_wrong_choice": (
        "The rationale names only wrong choices",
        "Read these: each rules choices out, argues for a wrong one, or has a wrong label.",
    ),
    "boilerplate": (
        "The same rationale serves three or more questions",
        "Drop or rewrite them. With --by, see whether one source wrote them.",
    ),
    "empty": ("The rationale is empty", "Write one, or drop the row."),
    "short": ("The rationale has one or two words", "Ask for a sentence, or drop the row."),
    "restates_question": (
        "The rationale only restates the question",
        "Ask for a fact that the question does not hold.",
    ),
    "wrong_conclusion": (
        "The chain ends on another answer than the gold one",
        "Drop it. If most chains for a question do, check its gold answer.",
    ),
    "no_conclusion": (
        "The chain is cut off, or ends on no answer",
        "Drop it, or sample it again with a higher limit on tokens.",
    ),
    "repetition": ("The chain loops", "Drop it, or sample it again at a higher temperature."),
    "too_long": (
        "The question and rationale are too long for the model",
        "Training would cut them. Drop or shorten them, or choose a longer window.",
    ),
    "unclosed_think": ("A <think> block is never closed", "It was cut off. Drop it."),
    "no_assistant_turn": ("The conversation has no assistant turn", "Add the reply, or drop it."),
    "duplicate_choices": ("A choice is listed twice", "Replace or remove the repeated choice."),
    "shared_question": (
        "The question is also in an earlier split",
        "Keep each question in one split, or scores will reward memory.",
    ),
    "label_imbalance": (
        "One class, or one place among the choices, is the answer far too often",
        "Read the class scores and not just the total. Shuffle choices, or rebalance labels.",
    ),
    "negation": (
        "The rationale holds a negation",
        "No fault by itself. If its rate differs by class, it hints at the label.",
    ),
}
#: Kinds that describe the data, and are no fault of a row.
DESCRIPTIVE = ("label_imbalance", "negation")

_BOILERPLATE_QUESTIONS = 3
_EXAMPLES = 3
_ROWS_SHOWN_A_KIND = 300
_IDLE = STOP_WORDS | ANNOUNCING | {"be"}


def rows_by_finding(
    corpus: Corpus[Example], is_too_long: Callable[[Example], bool] | None = None
) -> tuple[dict[str, list[Example]], list[list[Example]]]:
    """The rows of each kind, and the rows of each line of boilerplate."""
    rows = _every_row(corpus)
    concluding = sum(bool(row.concluded) for row in rows) / len(rows)
    found: dict[str, list[Example]] = defaultdict(list)
    wordings: list[int] = []
    for row, whole in zip(tracked(rows, "Auditing"), in_full(corpus, rows), strict=True):
        said = bases(whole.rationale)
        wordings.append(hash(tuple(said)) if said else 0)
        overlong = "too_long" if is_too_long and is_too_long(whole) else None
        for kind in (*_faults(whole, said), ending_fault(row, concluding), row.flaw, overlong):
            if kind:
                found[kind].append(row)
    questions = [hash(key) for key in question_keys(rows)]
    repeats = _boilerplate(rows, wordings, questions)
    found["boilerplate"] = [row for line in repeats for row in line]
    found["shared_question"] = _shared(corpus, rows, questions)
    return found, repeats


def _every_row(corpus: Corpus[Example]) -> list[Example]:
    """A chain that gives no answer cannot be scored, but it is audited."""
    return sorted([*corpus.rows, *corpus.unanswered], key=lambda row: row.position)


def audit_corpus(
    corpus: Corpus[Example], is_too_long: Callable[[Example], bool] | None = None
) -> dict[str, Any]:
    rows = _every_row(corpus)
    found, repeats = rows_by_finding(corpus, is_too_long)
    classes = Counter(class_of(row, bool(corpus.labels)) for row in rows)
    found["label_imbalance"] = [] if corpus.is_open else _imbalance(corpus, classes)

    sources = Counter(row.by for row in rows)
    findings = {kind: _finding(kind, found[kind], sources) for kind in KINDS if found[kind]}
    if repeats:
        findings["boilerplate"]["examples"] = [
            _shown(line[0]) | {"repeats": len(line)} for line in repeats[:_EXAMPLES]
        ]
    negated = Counter(class_of(row, bool(corpus.labels)) for row in found["negation"])
    return {
        "data": corpus.name,
        "rows": len(rows),
        "dropped": corpus.dropped - len(corpus.unanswered),
        "splits": {name: len(members) for name, members in corpus.splits.items()},
        "findings": list(findings.values()),
        "classes": {c: {"rows": n, "negation": negated[c]} for c, n in sorted(classes.items())},
        "by": dict(sorted(sources.items())) if any(sources) else None,
        "per_row": _flagged_rows(found),
    }


def _faults(row: Example, said: list[str]) -> Iterator[str]:
    if len(set(map(str.casefold, row.choices))) < len(row.choices):
        yield "duplicate_choices"
    if named := named_choices(row, said):
        yield "names_answer" if row.answer in named else "names_wrong_choice"
    if not said:
        yield from [] if row.flaw else ["empty"]
        return
    different = set(said)
    if loops(said, len(different)):
        yield "repetition"
    if len(said) < 3 and len(row.rationale) < 30:  # not a sentence in a script without spaces
        yield "short"
    if NEGATION.search(row.rationale):
        yield "negation"
    asked, content = set(bases(row.question)) - _IDLE, different - _IDLE
    if asked and len(asked & content) >= 0.7 * len(asked):
        new = content - asked - {word for choice in named for word in bases(choice)}
        if len(new) <= len(asked) // 6:
            yield "restates_question"


def _boilerplate(
    rows: Sequence[Example], wordings: list[int], questions: list[int]
) -> list[list[Example]]:
    """The rows of each repeated rationale, the commonest first."""
    common = {w for w, count in Counter(wordings).items() if w and count >= _BOILERPLATE_QUESTIONS}
    lines = defaultdict(list)
    for index, wording in enumerate(wordings):
        if wording in common:
            lines[wording].append(index)
    varied = (i for i in lines.values() if len({questions[n] for n in i}) >= _BOILERPLATE_QUESTIONS)
    return sorted(([rows[n] for n in indices] for indices in varied), key=len, reverse=True)


def _shared(corpus: Corpus[Example], rows: list[Example], questions: list[int]) -> list[Example]:
    if len(corpus.splits) < 2:
        return []
    question_of = dict(zip(map(id, rows), questions, strict=True))
    earlier: set[int] = set()
    shared = []
    for members in corpus.splits.values():
        shared += [row for row in members if question_of[id(row)] in earlier]
        earlier.update(question_of[id(row)] for row in members)
    return shared


def _imbalance(corpus: Corpus[Example], classes: Counter[str]) -> list[Example]:
    """The commonest class's rows, if it has over 1.4 times an even share, and not by chance."""
    ((commonest, count),) = classes.most_common(1)
    even = sum(1 / len(row.choices) for row in corpus.rows)
    if count <= max(1.4 * even, even + 3 * (even * (1 - even / len(corpus.rows))) ** 0.5):
        return []
    return [row for row in corpus.rows if class_of(row, bool(corpus.labels)) == commonest]


def _finding(kind: str, rows: list[Example], sources: Counter[str]) -> dict[str, Any]:
    meaning, advice = KINDS[kind]
    finding = {
        "kind": kind,
        "count": len(rows),
        "share": len(rows) / sources.total(),
        "meaning": meaning,
        "advice": advice,
        "examples": [_shown(row) for row in rows[:_EXAMPLES]],
        "ids": [row.id for row in rows],
    }
    if any(sources):
        counts = Counter(row.by for row in rows)
        finding["by"] = {source: counts[source] for source in sorted(sources)}
    return finding


def _shown(row: Example) -> dict[str, Any]:
    shown = {key: getattr(row, key) for key in ("id", "question", "answer", "rationale", "by")}
    return shown | {"choices": list(row.choices), "marks": answer_spans(row)}


def _flagged_rows(found: dict[str, list[Example]]) -> list[dict[str, Any]]:
    """Some rows of each kind, with all their findings, for the report's table."""
    kinds = [kind for kind in KINDS if kind not in DESCRIPTIVE]
    shown = {id(row): row for kind in kinds for row in found[kind][:_ROWS_SHOWN_A_KIND]}
    findings = defaultdict(list)
    for kind in kinds:
        for row in found[kind]:
            if id(row) in shown:
                findings[id(row)].append(kind)
    return [_shown(row) | {"findings": findings[key]} for key, row in shown.items()]
