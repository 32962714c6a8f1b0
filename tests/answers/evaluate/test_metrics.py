import math

import numpy as np
import pytest
import torch
from tiny import stock

import whyfor
from whyfor.answers.answer_index import AnswerIndex, AnswerRetriever
from whyfor.answers.evaluate.metrics.paths import PathJudge
from whyfor.answers.evaluate.metrics.texts import BartScore, BertScore, aggregate, rouge
from whyfor.answers.walk.finder import Steered
from whyfor.graph.linking import ProseLinker

PAIRS = [
    ("salt melts ice", "it is the salt which does melt the ice"),
    ("the ocean is water", "the ocean is water"),
    ("fish", "why is the road wet in winter"),
]


def test_rouge_and_r_equal_values_worked_out_by_hand():
    # Stemmed: [the cat run home] against [cat the cat run]. Shared: 3 words, 2 pairs, a run of 3.
    scores = rouge(["The cats running home.", ""], ["cat, the cat runs", "anything"])
    np.testing.assert_allclose(scores, [[3 / 4, 2 / 3, 3 / 4], [0, 0, 0]])
    assert aggregate(np.array([0.4, 0.1, 0.4])) == pytest.approx(0.3 / 1.02)


def test_bertscore_equals_its_authors_package(tiny):
    import bert_score

    answers, golds = map(list, zip(*PAIRS, strict=True))
    scorer = bert_score.BERTScorer(str(tiny("roberta")), num_layers=2, device="cpu", nthreads=0)
    # The package asks for a space before the text in a way that Transformers 5 passes over.
    encode = scorer._tokenizer.encode
    scorer._tokenizer.encode = lambda text, **options: encode(f" {text}", **options)
    scorer._idf = True
    scorer.compute_idf(golds)
    ours = BertScore.of(tiny("roberta"), 2)(PAIRS, "cpu")
    np.testing.assert_allclose(ours[:, 0], scorer.score(answers, golds)[2], atol=1e-5)

    source = BertScore.of(tiny("roberta"), 2).source
    rescaled = BertScore(source, 2, 0.75)(PAIRS, "cpu")
    np.testing.assert_allclose(rescaled[:, 0], 4 * ours[:, 0] - 3)


def test_bartscore_equals_the_stock_models_loss_both_ways(tiny):
    model, tokenizer = stock(tiny("bart"))

    @torch.no_grad()
    def loss(source, target):
        return model(**tokenizer(source, text_target=target, return_tensors="pt")).loss.item()

    expected = [-(loss(a, b) + loss(b, a)) / 2 for a, b in PAIRS]
    np.testing.assert_allclose(BartScore.of(tiny("bart"))(PAIRS, "cpu")[:, 0], expected, atol=1e-4)


def test_empty_long_and_lone_texts_give_numbers(tiny):
    pairs = [("", "salt"), ("ice " * 3000, "salt")]
    for metric in (BertScore.of(tiny("roberta"), 2), BartScore.of(tiny("bart"))):
        found = metric(pairs, "cpu")
        assert np.isfinite(found).all()
        assert found[:, 1].tolist() == [0, 1]
    assert BertScore.of(tiny("roberta"), 2)([("salt", "salt")], "cpu")[0, 0] == pytest.approx(1)


def test_an_inflection_of_a_word_is_no_second_node(tmp_path):
    import whyfor

    built = whyfor.graph.build([("walls", "FormOf", "wall")], out=tmp_path / "graph")
    graph = whyfor.load(built)
    assert ProseLinker(graph)("two walls") == {graph.find("wall")}
    assert ProseLinker(graph).places("two walls", {graph.find("walls")}) == [
        (4, 9, graph.find("walls"))
    ]


def test_path_metrics_equal_values_worked_out_by_hand(graph):
    trained = [("a", "ocean"), ("b", "ocean"), ("c", "water"), *((f"q{n}", "x") for n in range(9))]
    judge = PathJudge(graph, AnswerIndex.of(graph, trained), hops=2)

    def path(*nodes, edge=("salt", "AtLocation", "ocean")):
        steps = [dict(zip(("head", "relation", "tail"), edge, strict=True))]
        return {"nodes": nodes, "steps": steps}

    paths = [path("salt", "ocean", "water"), path("fish", "ocean", "salt"), path("fig", "plum")]
    paths.append(path("road", "wet", edge=("wet", "HasProperty", "road")))
    asked = whyfor.Answer(question="salt, fish, fig, road", paths=paths)
    row = judge.row(asked, "Oceans hold water and salt.")
    steered = [Steered("plums", 0.5)]
    found = judge.figures([row], [asked], steered, ["g"])

    ocean, water = math.log(12 / 3), math.log(12 / 2)
    assert (found["valid"], found["hit"]["value"]) == (3 / 4, 2 / 4)
    assert found["information"]["value"] == pytest.approx((2 * ocean + water) / 4)
    assert found["distinct_information"]["value"] == pytest.approx((ocean + water) / 4)
    assert [[graph.name(n) for n in walk] for walk in row.frequent[:3]] == [
        ["ocean", "water"],
        ["ocean", "water"],
        ["plum"],
    ]
    forced = {node for walk in row.random for node in walk}
    assert forced.isdisjoint(map(graph.find, ["salt", "fish", "fig", "road"]))
    assert found["steering"]["value"] == pytest.approx(1 / len(forced))
    assert found["path_gain"]["value"] == 0.5


def test_like_questions_set_expectations_but_a_questions_own_answer_does_not(graph):
    rows = [("salt in winter", "ice"), ("salt at sea", "ocean fish"), ("fruit", "plum")]
    recall = AnswerRetriever(AnswerIndex.of(graph, rows), graph)

    def expected(question, known=()):
        return [graph.name(n) for n in recall.expect(question, set(map(graph.find, known))).nodes]

    assert expected("winter salt")[-1] == "ice"
    assert set(expected("Salt in winter?")) == {"ocean", "fish"}
    assert expected("salt in winter", ["fish"]) == ["ocean"]
    assert expected("zebras") == []


def test_rouge_reads_other_scripts():
    answers, golds = ["Море солёное", "海水是咸的"], ["Море очень солёное", "海水是咸的"]
    assert rouge(answers, golds)[:, 0] == pytest.approx([0.8, 1])
