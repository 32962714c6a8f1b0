import csv
import json

import pytest

import whyfor
from whyfor.data.columns import Columns
from whyfor.data.copies import with_cell
from whyfor.data.corpus import load_corpus
from whyfor.data.splits import halves, train_and_eval
from whyfor.rationales.audit.votes import load_answered
from whyfor.text.checking.conclusions import conclusion
from whyfor.text.checking.equality import is_accepted


@pytest.mark.parametrize(
    "spellings",
    [
        ["1,000", "1000.0", "$1000", "1000.", "one thousand", r"\$1{,}000", "$1000$", "**1000**"],
        ["1/2", "0.5", ".50", r"\frac{1}{2}", "2 / 4"],
        ["-3", "−3", "-$3", "$-3.00"],
        ["50%", "0.5", r"50\%", "fifty percent"],
        ["The Eiffel Tower.", "eiffel  tower", '"an Eiffel Tower"!', r"\text{Eiffel Tower}"],
    ],
)
def test_spellings_of_one_answer_match(spellings):
    assert all(is_accepted(one, [other]) for one in spellings for other in spellings)


@pytest.mark.parametrize(
    "one, other",
    [
        ("-3", "3"),
        (".5", "5"),
        ("1,2", "12"),
        ("100", "1000"),
        ("0.333", "1/3"),
        ("1/0", "0"),
        ("42 or 43", "42"),
        ("vitamin a", "vitamin"),
        ("a", "the"),
        ("", ""),
        ("c++", "c"),
        ("9" * 5000, "9"),
    ],
)
def test_other_answers_do_not(one, other):
    assert not is_accepted(one, [other]) and not is_accepted(other, [one])


@pytest.mark.parametrize(
    "chain, stated",
    [
        ("6 * 7 = 42\n#### 42", "42"),
        (r"so $\boxed{\frac{1}{2}}$.", r"\frac{1}{2}"),
        ("The answer is 5. Wait, no. The answer is 3.5.", "3.5"),
        ("**Final Answer:** 1,000", "1,000"),
        ("So the answer is (c) have knowledge.", "(c) have knowledge"),
        ("<answer> Paris </answer>", "Paris"),
        ("The answer is 42. I hope that helps!", "42"),
        ("The answer is 5. Wait, let me che", ""),
        ("#### Step 2\nWe add", ""),
        (r"so it is \boxed{4", ""),
        ("The answer is not clear.", ""),
        ("<answer>\nIt comes to \\boxed{18}.\n</answer>", "18"),
        ("x &= \\boxed{18}\n\\end{align*}", "18"),
        ("$\\boxed{18}$.\n[asy]draw(circle);[/asy]", "18"),
        ("#### 18\n<|endoftext|>", "18"),
        ("The answer is:\n\\[\n18\n\\]", "18"),
        ("**Final Answer**\n\n18", "18"),
        ("Add.\r\n### Final Answer\r\n\r\n**18**", "18"),
        ("Final Answer: The final answer is $60$. I hope it is correct.", "60"),
        ("The answer is 25. Checking it, the answer is correct.", "25"),
        ("\\boxed{18}. " + "It holds. " * 80, "18"),
    ],
)
def test_a_chains_conclusion(chain, stated):
    assert conclusion(chain) == stated


def chat(question, reply, **more):
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
    return [*turns, {"role": "assistant", "content": reply, **more}]


SAVED = {
    "gsm8k": lambda q, steps, a: {"question": q, "answer": f"{steps}\n#### {a}"},
    "columns": lambda q, steps, a: {"problem": q, "solution": steps, "answer": a},
    "boxed": lambda q, steps, a: {"problem": q, "solution": rf"{steps} $\boxed{{{a}}}$"},
    "messages": lambda q, steps, a: {"messages": chat(q, f"<think>{steps}</think>\n{a}")},
    "closing tag": lambda q, steps, a: {"prompt": q, "response": f"{steps}</think>{a}"},
    "message field": lambda q, steps, a: {"messages": chat(q, a, reasoning_content=steps)},
    "parts": lambda q, steps, a: {
        "messages": chat([{"type": "text", "text": q}], [{"thinking": steps}, {"text": a}])
    },
    "sharegpt": lambda q, steps, a: {
        "conversations": [
            {"from": "human", "value": q},
            {"from": "gpt", "value": f"{steps} The answer is {a} apples."},
        ]
    },
    "prompt and completion": lambda q, steps, a: {
        "prompt": chat(q, "")[:2],
        "completion": chat(q, f"{steps} The answer is {a}.")[2:],
    },
    "reasoning field": lambda q, steps, a: {"instruction": q, "reasoning": steps, "output": a},
    "alpaca": lambda q, steps, a: {"instruction": q, "input": "", "output": f"{steps} #### {a}"},
    "effort": lambda q, steps, a: {
        "prompt": q,
        "reasoning_effort": "high",
        "response": f"{steps} #### {a}",
    },
    "steps": lambda q, steps, a: {"problem": q, "steps": [steps, f"So it is {a}", f"A: {a}"]},
    "prose": lambda q, steps, a: {"problem": q, "solution": f"{steps} So we get {a} in all."},
    "channels": lambda q, steps, a: {
        "prompt": q,
        "response": f"<|channel|>analysis<|message|>{steps}<|end|>"
        f"<|start|>assistant<|channel|>final<|message|>{a}<|return|>",
    },
    "decoded": lambda q, steps, a: {"prompt": q, "output": f"analysis{steps}assistantfinal{a}"},
    "thought": lambda q, steps, a: {
        "prompt": q,
        "response": f"<Thought>\n{steps}\n</Thought>\n<Output>\n{a}\n</Output>",
    },
    "brackets": lambda q, steps, a: {"prompt": q, "response": f"[THINK]{steps}[/THINK]{a}"},
    "gold solution": lambda q, steps, a: {"prompt": q, "output": steps, "target": f"Go.\nA: {a}"},
    "with gold": lambda q, steps, a: {"messages": chat(q, f"{steps} #### 0"), "answer": a},
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_chains_are_read_however_they_are_saved(saved, suffix, tmp_path):
    facts = [(f"What is {n} twice?", f"Add {n} to itself.", str(2 * n)) for n in range(11, 16)]
    rows, path = [saved(*fact) for fact in facts], tmp_path / f"chains{suffix}"
    with path.open("w", newline="") as file:
        if suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            cells = [[c if isinstance(c, str) else json.dumps(c) for c in r.values()] for r in rows]
            csv.writer(file).writerows([list(rows[0]), *cells])
    for row, (question, steps, answer) in zip(whyfor.convert(path), facts, strict=True):
        assert (row["baseline"], row["choices"]) == (f"explain: {question}", [])
        assert row["accepted"] == [answer]
        assert row["rationale"].startswith(steps) and not set("<|[") & set(row["rationale"])


@pytest.mark.parametrize(
    "answers, options, is_open",
    [
        (["yes", "no"] * 3, {}, False),
        ([1, 2, 3, 4, 5] * 2, {}, False),
        ([1, 2, 3, 4, 5] * 2, {"answer_format": "open"}, True),
        ([42, 7] * 3, {}, True),
        (["Paris", "Rome", "Oslo"], {}, True),
        ([["Paris", "Lutetia"], "Rome", "Rome", "Rome"], {}, True),
    ],
)
def test_open_answers_are_told_from_labels(answers, options, is_open):
    rows = [{"question": f"q{n}", "answer": answer} for n, answer in enumerate(answers)]
    assert (not whyfor.convert(rows, **options)[0]["choices"]) == is_open


@pytest.mark.parametrize(
    "cell", [["NYC", "New York"], '["NYC", "New York"]', "['NYC', 'New York']"]
)
def test_a_row_may_accept_several_answers(cell):
    (row,) = load_corpus([{"question": "Where?", "answers": cell, "reason": "r"}]).rows
    assert row.answers == ("NYC", "New York")


def test_without_gold_answers_chains_vote_and_stay_together():
    endings = ["#### {}", "#### {}.0", "#### 999", "and then we"]
    rows = [
        {"messages": chat(f"What is {n} twice?", "Add. " + ending.format(2 * n))}
        for ending in endings
        for n in range(10, 30)
    ]
    corpus = load_answered(rows)
    assert [row.answer for row in corpus.rows] == [str(2 * n) for n in range(10, 30)] * 4
    for one, other in (train_and_eval(corpus, 0), halves(corpus.rows)):
        assert not {row.question for row in one} & {row.question for row in other}


def test_votes_are_for_choices_and_not_for_spellings():
    endings = ["A", "(A)", "heat", "B", "B", "none of these"]
    asked = {"question": "What melts ice?", "choices": ["heat", "cold"]}
    rows = [asked | {"response": f"Think. The answer is {ending}."} for ending in endings]
    assert [row["answer"] for row in whyfor.convert(rows)] == ["heat"] * 6


def test_a_reference_solution_is_not_taken_for_the_models_chain():
    row = {"problem": "q", "answer": 42, "solution": "6 * 7", "response": "So we go on " * 3}
    with pytest.raises(whyfor.InputError, match="'solution', 'response'"):
        whyfor.convert([row])


@pytest.mark.parametrize("more", [{}, {"choices": ["41", "42"]}])
def test_a_reply_concludes_its_named_reasoning(more):
    row = {"question": "q", "answer": "42", "reasoning": "Add.", "response": "41", **more}
    findings = whyfor.audit([row], rationale="reasoning").findings
    assert "wrong_conclusion" in [finding["kind"] for finding in findings]


def test_broken_chains_are_counted_and_named(caplog):
    rows = [{"messages": chat(f"q{n}", f"<think>t</think>{n + 20}")} for n in range(4)]
    rows += [{"messages": chat("q4", "")[:2]}, {"messages": chat("q5", "<think>and so")}]
    assert whyfor.convert(rows).dropped == 2
    assert "no assistant turn: 1 (ids '5')" in caplog.text
    assert "an unclosed <think>: 1 (ids '6')" in caplog.text
    found = {finding["kind"]: finding["ids"] for finding in whyfor.audit(rows).findings}
    assert (found["no_assistant_turn"], found["unclosed_think"]) == (["5"], ["6"])
    assert found["no_conclusion"] == ["6"]


def test_several_chains_in_a_cell_are_not_joined():
    row = {"question": "q", "answer": 42, "reasoning": ["<think>a</think>1", "<think>b</think>2"]}
    with pytest.raises(whyfor.InputError, match="several chains"):
        whyfor.convert([row])


def test_steps_that_each_conclude_are_one_chain():
    steps = [r"We add. It is \boxed{41}.", "Add again. The answer is 42."]
    (row,) = load_corpus([{"question": "q", "answer": 42, "steps": steps}]).rows
    assert (row.rationale, row.concluded) == (" ".join(steps), "42")


def test_verls_gold_answer_is_found_in_its_record():
    row = {"prompt": chat("q", "")[:2], "reward_model": {"ground_truth": "42"}}
    (read,) = load_corpus([row | {"response": "<think>Add.</think>41"}]).rows
    assert (read.answer, read.concluded) == ("42", "41")


def test_html_in_a_reply_is_no_tag():
    text = "Put it in <output></output>. #### 42"
    assert load_answered([{"question": "q", "response": text}]).rows[0].rationale == text


def test_a_rewrite_replaces_the_reply_and_keeps_the_conversation():
    record = {"messages": chat("q", "old", reasoning_content="older")}
    assert with_cell(record, "messages", "new") == {"messages": chat("q", "new")}


def test_an_unknown_role_is_named():
    odd = [{"role": "pupil", "content": "q"}, *chat("", "#### 42")[2:]]
    with pytest.raises(whyfor.InputError, match=r"row 2: .* Its roles are 'pupil', 'assistant'"):
        whyfor.convert([{"messages": chat("q", "#### 42")}, {"messages": odd}])


@pytest.mark.parametrize("splits", [("train", "test"), ("validation", "test")])
def test_select_drops_a_chain_with_no_conclusion_in_any_split(splits):
    rows = [
        {"question": f"q{n}", "answer": "Add some more." + (f" #### {50 + n}" if n % 5 else "")}
        | {"split": splits[n // 5]}
        for n in range(10)
    ]
    assert whyfor.select(rows, audit_only=True).rows == {"kept": 4, "dropped": 2, "untouched": 4}


def test_a_spreadsheets_error_is_no_answer():
    cells = ["n/a", "N/A", "#N/A", "#REF!", "#DIV/0!", "Na", "None", "#include"]
    rows = [{"question": f"q{n}", "answer": cell, "why": "So."} for n, cell in enumerate(cells)]
    corpus = load_answered(rows, columns=Columns(rationale="why", answer_format="open"))
    assert [row.answer for row in corpus.rows] == cells[5:]
