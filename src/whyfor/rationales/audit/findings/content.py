"""What a rationale says, or fails to say."""

from collections import Counter, defaultdict

from whyfor.rationales.audit.answer_check import check_answer
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.findings.finding import AuditedCorpus, AuditedRow, Finding
from whyfor.text.checking.closings import calculates
from whyfor.text.checking.phrases import PHRASES
from whyfor.text.words import RUN_TOGETHER, is_negated

_BOILERPLATE_QUESTIONS = 3
#: A longer text is never just an answer.
_LONGEST_GIVEAWAY = 600


def repeated_rationales(audited: AuditedCorpus) -> list[list[RowFacts]]:
    """The rows of each rationale that serves several questions, the commonest first."""
    counts, lines = Counter(row.wording for row in audited.rows), defaultdict(list)
    for row in audited.rows:
        if row.wording and counts[row.wording] >= _BOILERPLATE_QUESTIONS:
            lines[row.wording].append(row)
    varied = (
        rows
        for rows in lines.values()
        if len({audited.questions[row] for row in rows}) >= _BOILERPLATE_QUESTIONS
    )
    return sorted(varied, key=len, reverse=True)


BOILERPLATE = Finding(
    kind="boilerplate",
    meaning="The same rationale serves three or more questions",
    advice="Read these: a fact may serve many questions, and so does junk. Try --by.",
    severity=60,
    ranks_down=True,
    in_corpus=lambda audited: [row for line in repeated_rationales(audited) for row in line],
)


EMPTY = Finding(
    kind="empty",
    meaning="The rationale is empty",
    advice="Write one, or drop the row.",
    severity=90,
    drops=True,
    in_tests=False,
    shows="question",
    in_row=lambda audited: not (audited.wording or audited.row.flaw),
)


def _gives_no_reason(audited: AuditedRow) -> bool:
    row = audited.row
    if not audited.words or len(row.rationale) > _LONGEST_GIVEAWAY:
        return False
    offered = "".join(map(PHRASES.__getitem__, (row.answer, *row.choices, *row.also)))
    for word in audited.content - audited.asked:
        if len(word) > 2 and f" {word} " not in offered:
            return False
    # To deny a statement is a reason, but to rule out a choice by its name is none.
    denies = (not audited.named or len(row.answer.split()) > 2) and _negates(audited)
    return not (denies or RUN_TOGETHER.search(row.rationale) or calculates(row.rationale))


NO_REASON = Finding(
    kind="no_reason",
    meaning="The rationale has no word but those of the question and its choices",
    advice="Read these: most only give the answer, but a few words can be a reason.",
    severity=55,
    ranks_down=True,
    in_row=_gives_no_reason,
)

SHORT = Finding(
    kind="short",
    meaning="The rationale has one or two words",
    advice="Ask for a sentence, or drop the row.",
    severity=45,
    # In a script without spaces, a whole sentence is one long word.
    in_row=lambda audited: 0 < len(audited.words) < 3 and len(audited.row.rationale) < 30,
)


def _restates_question(audited: AuditedRow) -> bool:
    asked = audited.asked
    if not asked or len(asked & audited.content) < 0.7 * len(asked):
        return False
    named = "".join(map(PHRASES.__getitem__, audited.named)).split()
    return len(audited.content.difference(asked, named)) <= len(asked) // 6


RESTATES_QUESTION = Finding(
    kind="restates_question",
    meaning="The rationale only restates the question",
    advice="Ask for a fact that the question does not hold.",
    severity=50,
    in_row=_restates_question,
)


def _negates(audited: AuditedRow) -> bool:
    return is_negated(audited.row.rationale, None if audited.is_long else audited.different)


NEGATION = Finding(
    kind="negation",
    meaning="The rationale holds a negation",
    advice="No fault by itself. If its rate differs by class, it hints at the label.",
    severity=0,
    in_row=_negates,
)


def _names_only_wrong_choices(audited: AuditedRow) -> bool:
    row = audited.row
    if not (audited.named and row.answer) or row.answer in audited.named:
        return False
    # A chain may rule the others out, and then give the right one by its letter.
    return not (row.concluded and check_answer(row).outcome == "right")


NAMES_ANSWER = Finding(
    kind="names_answer",
    meaning="The rationale names the answer",
    advice="TREU counts this as help. Score with --controls to see what help remains.",
    severity=15,
    in_row=lambda audited: audited.row.answer in audited.named,
)

NAMES_WRONG_CHOICE = Finding(
    kind="names_wrong_choice",
    meaning="The rationale names only wrong choices",
    advice="Read these: each rules choices out, argues for a wrong one, or has a wrong label.",
    severity=30,
    in_row=_names_only_wrong_choices,
)
