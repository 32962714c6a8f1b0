import math
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from tiny import stock
from torch.testing import assert_close

import whyfor
from whyfor.answers.config import Walk
from whyfor.answers.walk.hops import Walks
from whyfor.answers.walk.model import Answerer
from whyfor.models.backbones import Backbone
from whyfor.models.pretrained import evaluating

QUESTIONS = ["why does salt melt winter ice", "what is it", "fig", "what is water", "big old fish"]
ANSWERS = ["the ocean is water", "it is", "plum", "ice road", "ocean salt"]


def ask(model, question, **options):
    return whyfor.ask(model, question, max_tokens=5, **options)


def gradients(model):
    model.zero_grad()
    torch.manual_seed(1)
    model.loss(QUESTIONS, ANSWERS).backward()
    return {n: p.grad.clone() for n, p in model.named_parameters() if p.grad is not None}


def test_with_the_layer_off_it_is_the_stock_model(model, folder):
    plain, tokenizer = stock(folder)
    inputs = tokenizer(QUESTIONS[0], text_target=ANSWERS[0], return_tensors="pt")
    expected = plain(**inputs)
    vocabulary = expected.logits.shape[-1]
    assert_close(
        model.backbone.model(**inputs).logits[..., :vocabulary], expected.logits, atol=1e-4, rtol=0
    )

    walked = model.encode([model.question(QUESTIONS[0])])[0].states
    model.walking = False
    states = model.encode([model.question(QUESTIONS[0])])[0].states
    assert_close(states, expected.encoder_last_hidden_state[0], atol=1e-5, rtol=0)
    assert len(walked) == len(states) + 2 * 3


def test_markers_stand_before_each_keyword(model):
    text = model.backbone.tokenizer.decode(model.question("why does salt melt the road").ids)
    assert "does<rel_tok><node_tok>saltmeltthe<rel_tok><node_tok>road" in text.replace(" ", "")


def test_one_hop_equals_the_papers_text_done_slowly(folder, graph, triples):
    model = Answerer(Backbone.load(folder), Walk(layers=1, guided=False), graph)
    layer, tokenizer, width = model.hops[0], model.backbone.tokenizer, model.backbone.width
    question = model.question("what is salt")
    states = torch.randn(len(question.ids), width)
    walks = Walks(model.candidates, model.backbone.embeddings, [question], 256, 1)
    after = walks.hop(layer, states)

    def unit(vector):
        return vector / vector.square().mean().sqrt()

    (mark,) = question.marks
    e_r, e_n = states[mark], states[mark + 1]
    p_relation = layer.relation(unit(e_r)).softmax(0)
    edges = sorted({t for t in triples if "salt" in (t[0], t[2]) and t[0] != t[2]})
    vectors, scores, weights = [], [], []
    for head, relation, tail in edges:
        label = (tail if head == "salt" else head).replace("_", " ")
        ids = tokenizer(f" {label}", add_special_tokens=False).input_ids
        vectors.append(unit(model.backbone.embeddings[ids].mean(0)))
        scores.append(layer.query(unit(e_n)) @ vectors[-1] / math.sqrt(width))
        weights.append(p_relation[2 * graph.relations.index(relation) + (head != "salt")])
    weighted = torch.stack(scores).softmax(0) * torch.stack(weights)
    weighted = weighted / weighted.sum()
    summed = sum(share * vector for share, vector in zip(weighted, vectors, strict=True))
    expected = states.clone()
    expected[mark + 1] += layer.inject(summed) * e_n.square().mean().sqrt()

    assert_close(after, expected, atol=1e-3, rtol=0)
    [[[step]]] = walks.steps()
    assert graph.edge(graph.find("salt"), step.edge) == edges[weighted.argmax()]
    assert step.probability == pytest.approx(weighted.max().item(), abs=1e-4)


@pytest.mark.parametrize("guided", [True, False], ids=["guided", "paper"])
def test_gradients_reach_every_layer_parameter_with_or_without_checkpointing(folder, graph, guided):
    torch.manual_seed(0)
    model = Answerer(Backbone.load(folder), Walk(guided=guided), graph).train()
    plain = gradients(model)
    for name, _ in model.hops.named_parameters():
        assert plain[f"hops.{name}"].abs().sum() > 0, name
    model.backbone.checkpointing = True
    assert_close(gradients(model), plain)
    model.backbone.checkpointing = False
    model.backbone.model.activation_checkpointing_enable()
    assert_close(gradients(model), plain)


def test_the_same_paths_alone_in_a_batch_and_from_two_threads(model):
    alone = [ask(model, question).to_dict() for question in QUESTIONS]
    assert [answer.to_dict() for answer in ask(model, QUESTIONS)] == alone
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda q: ask(model, q).to_dict(), QUESTIONS * 3)) == alone * 3


def test_beam_search_walks_once(model):
    calls = []
    for layer in model.hops:
        layer.register_forward_hook(lambda _, inputs, output: calls.append(len(output)))
    beamed = ask(model, QUESTIONS[0], beams=3)
    assert calls == [3, 3]
    assert beamed.paths == ask(model, QUESTIONS[0]).paths


@pytest.mark.parametrize("layers", [1, 2, 3, 4])
def test_steps_are_source_edges_and_never_return(folder, graph, triples, layers):
    paths = [
        p
        for a in ask(whyfor.attach(*stock(folder), graph, layers=layers), QUESTIONS)
        for p in a.paths
    ]
    assert max(len(path["steps"]) for path in paths) >= min(layers, 2)
    for path in paths:
        nodes = path["nodes"]
        assert len(set(nodes)) == len(nodes) == len(path["steps"]) + 1 <= layers + 1
        for number, step in enumerate(path["steps"]):
            assert (step["head"], step["relation"], step["tail"]) in triples
            assert {step["head"], step["tail"]} == set(nodes[number : number + 2])


def test_dead_ends_unlinked_and_long_questions_are_ordinary(model):
    dead_end, unlinked, long = ask(model, ["fig", "what is it", "fig" + " old" * 400 + " salt"])
    assert [path["nodes"] for path in dead_end.paths] == [["fig", "plum"]]
    assert dead_end.paths[0]["steps"][0]["probability"] == 1
    assert unlinked.paths == []
    assert long.truncated
    assert [path["keyword"] for path in long.paths] == ["fig", "salt"]


def test_a_hub_is_capped_but_via_reaches_past_the_cap(folder, graph):
    model = Answerer(Backbone.load(folder), Walk(max_neighbours=2), graph)
    water = graph.find("water")
    names = [graph.name(n) for n in graph.neighbours[slice(*graph.offsets[water : water + 2])]]
    assert ask(model, "water").paths[0]["nodes"][1] in names[:2]
    assert ask(model, "water", via={"Water": names[-1]}).paths[0]["nodes"] == ["water", names[-1]]


def test_only_the_chosen_node_reaches_the_model(folder, tmp_path):
    def states(others):
        triples = [("salt", "IsA", "fig"), ("salt", "IsA", others)]
        torch.manual_seed(0)
        built = whyfor.graph.build(triples, out=tmp_path / others)
        model = whyfor.attach(*stock(folder), built, layers=1)
        seen = []
        generate = model.backbone.generate
        model.backbone.generate = lambda memory, *a, **k: (
            seen.append(memory.states) or generate(memory, *a, **k)
        )
        ask(model, "salt", via={"salt": "fig"})
        ask(model, "salt", via={"salt": others})
        return seen

    (fig, pear), (fig_again, _) = states("pear"), states("lime")
    assert_close(fig, fig_again)
    assert not torch.allclose(fig, pear, atol=1e-3)


def test_no_gold_answer_reaches_a_walk_outside_training(model, monkeypatch):
    taken, steps = [], Walks.hop

    def recording(walks, *arguments):
        states = steps(walks, *arguments)
        taken.append(walks.visited[0, 1])
        return states

    monkeypatch.setattr(Walks, "hop", recording)
    for answer in ["ocean", "grape"] * 5:
        with torch.no_grad():
            model.loss(["what is salt"], [answer])
        with evaluating(model):
            model.loss(["what is salt"], [answer])
    assert len(set(taken)) == 1
    torch.manual_seed(0)
    for answer in ["ocean", "grape"] * 10:
        model.loss(["what is salt"], [answer])
    assert len(set(taken)) > 1


def test_layerdrop_cannot_skip_a_hop(tiny, graph):
    bart, tokenizer = stock(tiny("bart"))
    bart.model.encoder.layerdrop = 1.0
    model = whyfor.attach(bart.train(), tokenizer, graph)
    _, walks = model.encode([model.question("what is fish")])
    assert len(walks.steps()[0][0]) == 2


def test_save_and_load_give_the_same_answer(model, tmp_path):
    model.save(tmp_path / "model")
    assert ask(tmp_path / "model", QUESTIONS, beams=2) == ask(model, QUESTIONS, beams=2)
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".safetensors"}


def test_layers_go_at_the_papers_depths():
    assert [Walk().placed(blocks) for blocks in (6, 12, 24)] == [[2, 4], [3, 7], [6, 14]]
    with pytest.raises(whyfor.InputError, match="from 1 to 6"):
        Walk(depths=[2, 7]).placed(6)
    with pytest.raises(whyfor.InputError, match="1 to 4 layers"):
        Walk(layers=5)


def test_attach_leaves_the_model_its_own_attention(folder, graph):
    held, tokenizer = stock(folder)
    whyfor.attach(held, tokenizer, graph).loss(["why salt"], ["ice"]).backward()
    configs = [part.config for part in held.modules() if hasattr(part, "config")]
    assert {config._attn_implementation for config in configs} == {"eager"}
    ids = tokenizer("why salt", return_tensors="pt").input_ids
    assert held(ids, labels=ids, output_attentions=True).cross_attentions[0] is not None


def test_a_long_question_keeps_its_title_and_its_end(model):
    text = "winter " + "the " * 100 + "fish " + "the " * 900 + "why does salt melt"
    question = model.question(text)
    assert question.cut
    assert [text[link.start : link.end] for link in question.links] == ["winter", "salt"]
    assert model.words.decode(question.ids[question.marks[1] :]) == "salt melt"


def test_a_model_trained_with_context_cuts_the_context(model, tmp_path):
    model = model.on_graph(model.candidates.graph)
    model.with_context = True
    model.save(tmp_path / "model")
    text = "winter " + "the " * 100 + "fish " + "the " * 900 + "salt"
    question = whyfor.load(tmp_path / "model").question(text)
    assert question.cut
    assert [text[link.start : link.end] for link in question.links] == ["winter", "fish"]
