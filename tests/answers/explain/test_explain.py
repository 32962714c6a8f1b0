import json

import pytest
from tiny import guessing_game

import whyfor
from whyfor.graph.wording import wording

ROWS = [
    {
        "question": "Where is salt?",
        "choices": ["water", "ocean", "zebra"],
        "answer": "ocean",
        "n": 1,
    },
    {"question": "What does winter bring?", "choices": ["road", "ice"], "answer": "ice", "n": 2.5},
    {"question": "What is it?", "choices": ["fig", "plum"], "answer": None, "n": None},
]


def test_paths_to_every_choice_become_sentences_beside_the_rows(graph, tmp_path):
    result = whyfor.explain(ROWS, graph=graph, out=tmp_path / "out.jsonl")
    told = [
        "salt is found at ocean. ocean is made of water.",
        "winter causes ice. ice is found at road.",
        "",
    ]
    assert [text.replace("related to", "found at") for text in result.rationales] == told
    assert result.no_paths == 1
    copied = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert copied == [
        row | {"graph": text} for row, text in zip(ROWS, result.rationales, strict=True)
    ]


@pytest.mark.parametrize("walking", [False, True], ids=["choices", "model"])
def test_the_answer_is_never_in_reach(walking, tiny, graph, tmp_path):
    pairs = [{"question": f"salt {n}", "answer": "ocean"} for n in range(9)]
    model = walking and whyfor.train(pairs, graph=graph, out=tmp_path / "m", model=tiny("t5"))

    def told(rows):
        return whyfor.explain(rows, graph=graph, model=model or None).rationales

    assert told(ROWS)[0].startswith(("salt is", "grape is"))
    assert told([row | {"answer": row["choices"][0]} for row in ROWS]) == told(ROWS)
    assert told([{k: v for k, v in row.items() if k != "answer"} for row in ROWS]) == told(ROWS)
    assert told([row | {"choices": row["choices"][::-1]} for row in ROWS]) == told(ROWS)


def test_a_model_explains_no_question_whose_answer_it_learnt(tiny, graph, tmp_path, caplog):
    pairs = {"train": ROWS[:2], "test": [{"question": "Is a fig wet?", "answer": "no"}]}
    model = whyfor.train(pairs, graph=graph, out=tmp_path / "m", model=tiny("t5"))
    whyfor.explain(ROWS[2:], model=model)
    assert "was trained on" not in caplog.text
    told = whyfor.explain(ROWS, model=model).rationales
    assert told == ["", "", *whyfor.explain(ROWS[2:], model=model).rationales]
    assert "was trained on 2 of these questions" in caplog.text


@pytest.mark.parametrize(("column", "message"), [(" ", "needs a name"), ("split", "already")])
def test_the_new_column_needs_a_name_of_its_own(graph, column, message):
    with pytest.raises(whyfor.InputError, match=message):
        whyfor.explain({"train": ROWS, "test": ROWS}, graph=graph, column=column)


def test_an_answer_beside_its_distractors_has_no_place_of_its_own(graph):
    def told(answer, wrong):
        rows = [{"question": "salt", "correct_answer": answer, "distractor1": wrong}]
        return whyfor.explain(rows, graph=graph).rationales

    assert told("ocean", "grape") == told("grape", "ocean")


def test_a_folder_of_splits_becomes_one_file_that_compare_reads(cli, tiny, tmp_path):
    (tmp_path / "data").mkdir()
    for split, rows in (("train", guessing_game(20)), ("test", guessing_game(9, seed=1))):
        (tmp_path / "data" / f"{split}.json").write_text(json.dumps(rows))
    graph = whyfor.graph.build(
        [("fig", "HasProperty", w) for w in ("red", "wet")], out=tmp_path / "g"
    )
    out = tmp_path / "explained.csv"
    assert cli("explain", tmp_path / "data", "--graph", graph.path, "--out", out).code == 0
    compared = whyfor.compare(out, rationale=["tells", "graph"], model=tiny("t5"))
    assert compared.columns["graph"]["rows"] == {"train": 20, "eval": 9, "dropped": 0}

    again = cli("explain", out, "--graph", graph.path, "--out", tmp_path / "again.csv")
    assert "has a column 'graph' already" in again.err
    assert "would replace the input" in cli("explain", out, "--graph", graph.path, "--out", out).err


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        ("UsedFor", "is used for"),
        ("NotCapableOf", "cannot"),
        ("part_of", "is part of"),
        ("http://example.org/onto#interactsWith", "interacts with"),
        ("is_located_in", "is located in"),
        ("TREATS", "treats"),
        ("Near", "is near"),
        ("ACTED_IN", "acted in"),
        ("playedBy", "is played by"),
    ],
)
def test_relations_read_as_verbs(relation, words):
    assert wording(relation) == words
