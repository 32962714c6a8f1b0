from types import SimpleNamespace

import whyfor
from whyfor.answers.answer import Answer
from whyfor.answers.folders import MANIFEST
from whyfor.web import asking, database


def test_a_model_answers_on_the_device_that_the_command_would_choose(tmp_path, monkeypatch):
    def ask(model, question, *, device, via=None, writer=None):
        return Answer(question=question, answer=device)

    database.migrate()
    (tmp_path / MANIFEST).touch()
    monkeypatch.setattr(whyfor, "load", str)
    monkeypatch.setattr(whyfor, "ask", ask)
    monkeypatch.setattr(asking, "choose", lambda *_: SimpleNamespace(device="cuda"))
    question = asking.QueuedQuestion("m", "m", str(tmp_path), "q", {}, SimpleNamespace(name=None))
    asking.Questions("auto").start(question)
    question.outcome.result()
    assert asking.find(question.id)["result"]["answer"] == "cuda"


def test_the_drawing_of_several_answers_warns_once_of_what_holds_for_all(tmp_path):
    answer = {"question": "why", "answer": "so", "paths": [], "unmatched": []}
    warnings = ["The model never saw the relations Soothes."]
    whyfor.Answers.of({"answers": [answer] * 2, "warnings": warnings}).save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text("utf-8").count(f"Warning: {warnings[0]}") == 1
