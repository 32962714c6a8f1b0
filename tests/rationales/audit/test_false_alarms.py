import pytest

import whyfor
from whyfor.data.corpus import load_corpus
from whyfor.rationales.audit.findings import FINDINGS
from whyfor.rationales.audit.findings.chains import looping
from whyfor.rationales.audit.findings.finding import AuditedRow
from whyfor.text.hashed_words import HashedWords

CLAIMS = [
    ("A bridge ate the red apple in May.", "false", "No structure ate the red apple."),
    ("Ice is hot.", "false", "That is not true, it forms below freezing."),
    ("Owls fly.", "true", "Their wings give lift."),
]
ROWS = [{"question": q, "label": label, "explanation": why} for q, label, why in CLAIMS]


def test_a_denied_label_is_not_named():
    assert "names_wrong_choice" not in [finding["kind"] for finding in whyfor.audit(ROWS).findings]


def test_one_new_word_or_one_sum_is_a_reason():
    asked = {"question": "Bo has 5 jars of 9 beads. How many beads has Bo?", "answer": 45}
    texts = ["Bo has 5 * 9 = 45 beads.", "Bo has 45 beads.", "The answer is 45."]
    sums = [asked | {"rationale": text} for text in texts]
    for rows, expected in ((ROWS, [False] * 3), (sums, [False, True, True])):
        corpus = load_corpus(rows)
        audited = [AuditedRow(row, False) for row in corpus.rows]
        assert list(map(FINDINGS["no_reason"].in_row, audited)) == expected


@pytest.mark.parametrize(
    "piece, times, is_loop",
    [
        ("Wait, let me add the two sides again. ", 3, True),
        ("Wait, let me add the two sides again. ", 2, False),
        ("so ", 24, True),
        (r"\left(\frac{4\sqrt{21}}{7} - \frac{1}{\sqrt{7}}\right) ", 4, False),
        (r"\left(\frac{4\sqrt{21}}{7} - \frac{1}{\sqrt{7}}\right) ", 12, True),
        ("0 & ", 90, False),
        ("等等，让我再把两边的数加起来检查一遍。", 3, True),
        ("他吃了三个苹果，", 3, False),
    ],
)
def test_a_repeated_term_is_no_loop(piece, times, is_loop):
    text = " ".join(f"step{n}" for n in range(300)) + f" {piece * times} done"
    # Texts that repeat one another make no loop together.
    assert looping(HashedWords([piece, piece, piece, text, ""])) == ({3} if is_loop else set())
