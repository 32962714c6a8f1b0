import numpy as np
import pytest

from whyfor.answers.meaning import Meaning


@pytest.mark.parametrize(
    ("question", "ends", "read"),
    [
        (
            "What do Florps cause?",
            ("florp", "zinth"),
            "What do items cause? Item causes something.",
        ),
        ("What causes zinth?", ("florp", "zinth"), "What causes item? Something causes item."),
        ("What is a florpet?", ("florp", "zinth"), "What is a florpet? Florp causes zinth."),
        ("What does florp do?", ("florp", "rust"), "What does florp do? Florp causes rust."),
    ],
)
def test_between_coined_names_the_relation_decides(tiny, monkeypatch, question, ends, read):
    def nearness(_, asked, texts):
        return np.array([float(f"{asked} {text}" == read) for text in texts])

    monkeypatch.setattr(Meaning, "nearness", nearness)
    (score,) = Meaning(tiny("roberta"), "cpu").relevance(question, [(ends[0], "Causes", ends[1])])
    assert score == (1 if "item" in read else 0.75)
