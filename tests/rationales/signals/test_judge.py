import json
import math
import re

import pytest
from chat_server import completion, with_tokens
from rated import rated_rows

import whyfor
from whyfor.models.chat.protocol import Reply
from whyfor.rationales.signals.judge import score_in


@pytest.mark.parametrize(
    "text, score",
    [
        ("5", 1),
        ("**2**\nIt only repeats the answer.", 0.25),
        ("4/5", 0.75),
        *((text, 0.75) for text in ("**4** - it is clear", "4: clear", "I would rate this a 4.")),
        ("<score>2</score>", 0.25),
        ("1 (bad)", 0),
        ("It is clear. Score: 4 out of 5.", 0.75),
        ('{"score": 3}', 0.5),
        ("2. First wrong step: 3", 0.25),
        ("2\nFirst wrong step:\n3", 0.25),
        *((text, math.nan) for text in ("", "Good!", "0", "7", "10", "4.5", "3 apples", "4/10")),
        *(
            (text, math.nan)
            for text in ("Score: 3 or 4", "1 - 5", "Score: 1-5", "1. It is\n2. It is")
        ),
        ("First wrong step: 2", math.nan),
        ('{"score": 2, "first_wrong_step": 4}', 0.25),
        ('```json\n{\n  "score": "5"\n}\n```', 1),
        ("A score of 5 would need a check, so I give 3.", 0.5),
        ("Score (1-5): 4", 0.75),
        ("**Score:** 4/5\nTo reach a score of 5, add a source.", 0.75),
        ("One and one give 2. Score: 5", 1),
        ("On a scale of 1 to 5, I give it 2.", 0.25),
        ("It is not bad, so my score is 4 because it is clear.", 0.75),
        ("Score: 2\nStep 3 gives 5. It should give 6.", 0.25),
        *(
            (text, math.nan)
            for text in (
                "A score of 5 would need a check.",
                "I would not give it a 5.",
                "On a scale of 1 to 10, I give it 2.",
                "Score: 2\nOn reflection I give it a 4.",
                "Score: 3, maybe 4",
                "Two and two give 4.",
                "A perfect explanation would score 5. This one gets a 2.",
                "I would give it a 5, but step 2 is wrong, so 2.",
                "Accuracy score: 5\nOverall: 2",
                'The text says "Score: 5", which I ignore. It deserves 1/5.',
                "To earn a score of 5, it needs a source.",
            )
        ),
    ],
)
def test_a_reply_gives_one_score_or_none(text, score):
    assert score_in(Reply(text)) == pytest.approx(score, nan_ok=True)


def test_a_cut_off_reply_counts_only_if_it_opens_with_its_score():
    assert score_in(Reply('```json\n{"score": 4, "why": "It', "cut_off")) == 0.75
    assert math.isnan(score_in(Reply("Okay. I would give it a 2. But", "cut_off")))
    assert math.isnan(score_in(Reply("5", "filtered")))


@pytest.mark.parametrize(
    ("tokens", "score"),
    [
        ([{"5": 0.6, " 1": 0.2, "The": 0.2}], 0.75),
        (['{"score":', {" 4": 0.5, " 5": 0.5}, "}"], 0.875),
        ([{"3": 0.5, "1": 0.5}, " steps. Score: ", {"3": 0.5, "4": 0.5}], 0.625),
        ([{"5": 0.1, "1": 0.9}, "?</think>\n", {"5": 1.0}], 1),
        ([{"5": 0.1, "1": 0.9}], 1),
    ],
)
def test_probabilities_count_only_at_the_scores_own_token(chat_server, tokens, score):
    chat_server.respond = lambda _: with_tokens(*tokens)
    result = whyfor.select(rated_rows(1), judge="m", judge_url=chat_server.url)
    assert result.per_row[0].signals["judge"] == pytest.approx(score)
    schema = chat_server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["score"]["enum"] == [1, 2, 3, 4, 5]


def by_the_word(request):
    said = request["messages"][-1]["content"]
    return completion("Hard to say." if "0x0\n" in said else "1" if "maybe" in said else "5")


def test_an_unreadable_reply_is_neither_a_pass_nor_a_zero(chat_server, cli, write, tmp_path):
    chat_server.respond, rows = by_the_word, rated_rows(30)
    data, out = write("rows.json", json.dumps(rows)), tmp_path / "kept.jsonl"
    judge = ["--judge", "big", "--judge-url", chat_server.url]
    judge += ["--rubric", write("rubric.txt", "\ufeffPunish hedging.")]

    run = cli("validate", data, "--rating", "stars", "--signal", "length", *judge, "--json")
    found = json.loads(run.out)["signals"]["judge"]
    assert (found["scored"], found["no_score"], found["auroc"]["value"]) == (28, 2, 1)
    assert run.err.index("takes 30 calls to big") < run.err.index("2 of the judge's 30 replies")
    assert chat_server.requests[0]["messages"][0]["content"].startswith("Punish hedging.")

    calls = len(chat_server.requests)
    assert cli("select", data, *judge, "--threshold", 0, "--out", out).code == 0
    dropped = list(map(json.loads, (tmp_path / "kept.dropped.jsonl").read_text().splitlines()))
    assert [(r["whyfor_reason"], r["whyfor_score"]) for r in dropped] == [("no_score", None)] * 2
    assert (calls, len(chat_server.requests)) == (30, 30 + 4)  # the spot checks


def test_a_judge_that_scores_nothing_is_stopped_after_a_few_rows(chat_server):
    chat_server.respond = lambda _: completion("I like it.")
    with pytest.raises(whyfor.InputError, match=r"no score to any of 8 rows.*'I like it\.'"):
        whyfor.select(rated_rows(30), judge="small", judge_url=chat_server.url)
    assert len(chat_server.requests) == 8


def test_it_names_a_chains_first_wrong_step(chat_server):
    def respond(request):
        step = re.search(r"Step (\d): Oops", request["messages"][-1]["content"])
        return completion(f"1\nFirst wrong step: {step[1]}" if step else "5\nFirst wrong step: 9")

    chat_server.respond = respond
    rows = [
        {"problem": f"Twice {n}?", "steps": ["Take it.\nLook.", second, f"So \\boxed{{{2 * n}}}."]}
        for n, second in enumerate(["Oops, halve it.", "Double it."], 20)
    ]
    result = whyfor.select(
        rows, judge="big", judge_url=chat_server.url, keep_unchecked=True, threshold=0.25
    )
    assert [(row.first_wrong_step, row.kept) for row in result.per_row] == [
        (2, False),
        (None, True),
    ]


def test_a_local_judge_is_begun_in_the_form(tiny):
    with pytest.raises(whyfor.InputError, match=r'One reply is .\{"score":'):
        whyfor.select(rated_rows(24), judge=tiny("chat"), judge_max_tokens=2)
