"""How a plan's facts are laid out."""

from types import SimpleNamespace as Made

from whyfor.answers.views.plans import plan_lines


def test_a_steps_facts_are_shown_whole_and_once():
    kept, failed = (Made(head=h, relation="is", tail=t) for h, t in [("a", "on"), ("b", "off")])
    step = Made(text="keep", words=[], facts=[kept, failed], facts_read=2)
    path = Made(nodes=["a", "on"], labels=["a", "on"], steps=[kept])
    lines = plan_lines(Made(paths=[path], plan=[step, step]))
    assert lines == [("1. keep", ["a ─is→ on", "b ─is→ off"]), ("2. keep", [])]
