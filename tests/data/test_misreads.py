"""Files that would be read wrongly, or lost, without a word."""

import csv
import json

import numpy
import pytest

import whyfor
from whyfor.core.errors import InputError
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus, load_pairs, load_unanswered
from whyfor.data.sources import open_source
from whyfor.data.tables import read_table

QUIZ = "question,A,B,answer,rationale\nWet?,rain,sun,A,It pours.\n"


@pytest.mark.parametrize(
    ("data", "out", "code"),
    [
        ("data.csv", "data.csv", 2),
        ("data.csv", "findings.csv", 2),
        ("train.csv", "eval_results.csv", 2),
        ("train.csv", "findings.csv", 0),
    ],
)
def test_an_output_never_replaces_or_joins_a_folders_data(cli, tmp_path, data, out, code):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / data).write_text(QUIZ)
    assert cli("audit", folder, "--out", folder / out).code == code
    assert [row["answer"] for row in whyfor.convert(folder)] == ["rain"]


def test_stray_quotes_do_not_join_the_rows_of_a_tsv(write):
    text = 'text\tlabel\trationale\na\tyes\t"so\nb\tno\tplain\nc\tyes\tit is 5"\nd\tno\t"x\ny"\n'
    rationales = [row["rationale"] for row in whyfor.convert(write("rows.tsv", text))]
    assert rationales == ['"so', "plain", 'it is 5"', "x\ny"]


def test_distractor_columns_are_choices_in_no_telling_order():
    rows = [
        {"question": f"q{n}", "correct_answer": f"r{n}", "distractor1": f"w{n}", "distractor2": "x"}
        for n in range(30)
    ]
    converted = whyfor.convert(rows)
    assert sorted(converted[0]["choices"]) == ["r0", "w0", "x"]
    assert {row["choices"].index(row["answer"]) for row in converted} == {0, 1, 2}


def test_an_unlabelled_test_file_is_left_out(cli, tmp_path):
    (tmp_path / "train.csv").write_text(QUIZ)
    (tmp_path / "test.csv").write_text("question,A,B\nDry?,rain,sun\n")
    run = cli("convert", tmp_path)
    assert (run.code, run.out.count("\n")) == (0, 1)
    assert "has no answers" in run.err


def test_half_an_emoji_is_replaced():
    (row,) = whyfor.convert([{"question": "so \ud83d", "choices": ["x", "y"], "answer": "x"}])
    assert row["question"] == "so ?"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"option_a": "x", "option_b": "y", "option_d": "z", "answer": "x"}], "skips a number or"),
        ([{"label": label} for label in ("TRUE", "yes", "False", "no")], "in two ways"),
        ([{"label": ["a", "b"]}, {"label": ["b", "a"]}], "several answers"),
    ],
)
def test_what_has_no_one_reading_is_refused(rows, message):
    with pytest.raises(whyfor.InputError, match=message):
        whyfor.convert([{"question": f"q{n}", **row} for n, row in enumerate(rows)])


def test_alpacas_input_is_part_of_the_question(write):
    path = write("a.csv", "instruction,input,output\nTranslate,Bonjour,Hello\nGreet me,,Hi\n")
    assert [pair.question for pair in load_pairs(path).rows] == ["Translate Bonjour", "Greet me"]
    flagged = load_pairs(path, columns=Columns("input,instruction")).rows
    assert flagged[0].question == "Bonjour Translate"


def test_a_choice_is_not_taken_for_a_long_answer(write):
    with pytest.raises(InputError, match="no answer column"):
        load_pairs(write("a.csv", "question,A,B,C\nWhy?,x,y,z\n"))
    assert load_pairs(write("b.csv", "Q,A\nWhy?,x\n")).rows[0].answer == "x"


def test_lines_that_could_be_one_quoted_cell_are_warned_of_once(write, caplog):
    path = write("a.tsv", 'question\tanswer\nWhy?\t"So:\nx\ty"\nHow?\t"z\nv\tw"\n')
    assert [pair.question for pair in load_pairs(path).rows] == ["Why?", "x", "How?", "v"]
    assert caplog.text.count("a quote opens here") == 1
    assert "line 2: a quote opens here" in caplog.text


def test_lines_too_wide_to_be_rows_are_one_quoted_cell(write, caplog):
    path = write("a.tsv", 'question\tanswer\nWhy?\t"So:\n\t\tprint()"\nHow?\tThus\n')
    assert [pair.answer for pair in load_pairs(path).rows] == ["So:\n\t\tprint()", "Thus"]
    assert "quote" not in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "Exported,2024-01-01,by Ann\nquestion,answer\nWhy?,So\nHow?,Thus\n",
        "Asked,Told\nquestion,answer\nWhy?,So\nHow?,Thus\n",
        "| question | answer |\n| :--- | --- |\n| Why? | So |\n| How? | Thus |\n",
    ],
)
def test_what_surrounds_a_header_is_no_row(write, content):
    pairs = load_pairs(write("a.csv", content)).rows
    assert [(pair.question, pair.answer) for pair in pairs] == [("Why?", "So"), ("How?", "Thus")]


def test_unquoted_commas_in_every_row_do_not_hide_the_header(write):
    with pytest.raises(InputError, match="line 2: 3 cells for 2 columns"):
        load_pairs(write("a.csv", "question,answer\n" + "Why?,So, I think\n" * 3))


@pytest.fixture(params=["json", "python", "numpy"])
def through_csv(request, tmp_path):
    """Saves rows as CSV. pandas gives lists as arrays when it has read them from Parquet."""

    def arrays(value):
        if isinstance(value, dict):
            return {key: arrays(item) for key, item in value.items()}
        return numpy.array(value, object) if isinstance(value, list) else value

    spell = {"json": json.dumps, "python": str, "numpy": lambda value: str(arrays(value))}

    def save(row):
        cells = [v if isinstance(v, str) else spell[request.param](v) for v in row.values()]
        with (tmp_path / "rows.csv").open("w", newline="") as file:
            csv.writer(file).writerows([row, cells])
        return tmp_path / "rows.csv"

    return save


CHAT = [{"role": "user", "content": "Ann's sum?"}, {"role": "assistant", "content": "So. #### 40"}]


@pytest.mark.parametrize(
    "row",
    [
        {"question": "q", "choices": {"label": ["A", "B"], "text": ["x", "it's"]}, "answer": "B"},
        {"question": "q", "choices": [{"text": "x"}, {"text": "array(y)"}], "answer": "B"},
        {"question": "q", "answers": ["Paris", "paris city"]},
        {"question": "q", "answer": "40", "rationale": ["It's so.", "Thus, x."]},
        {"question": "q", "answer": "40", "rationale": ["Long. " * 999, "Thus."]},
        {"question": "q", "answer": "40", "rationale": []},
        {"question": "q", "reasoning": ["Add them.", "The answer is 40."]},
        {"messages": CHAT},
        {"prompt": CHAT[:1], "response": "So. #### 40"},
    ],
)
def test_lists_saved_as_text_read_as_the_lists_do(through_csv, row):
    assert list(whyfor.convert(through_csv(row))) == list(whyfor.convert([row]))


@pytest.mark.parametrize("answers", [["So.", "No."], ["", "So."], {"text": ["So.", "No."]}])
def test_a_pair_takes_the_first_of_answers_saved_as_text(through_csv, answers):
    assert load_pairs(through_csv({"title": "Why?", "answers": answers})).rows[0].answer == "So."


def test_a_conversation_is_no_long_answer_but_a_list_may_be(through_csv):
    with pytest.raises(InputError, match="holds a conversation"):
        load_pairs(through_csv({"prompt": CHAT[:1], "completion": CHAT[1:]}))
    assert load_pairs([{"prompt": "Sort", "output": '["a", "b"]'}]).rows[0].answer == '["a", "b"]'


def test_thoughts_under_two_names_are_read_once():
    reply = {"role": "assistant", "content": "40", "reasoning": "Add.", "reasoning_content": "Add."}
    assert whyfor.convert([{"messages": [CHAT[0], reply]}])[0]["rationale"] == "Add.\n40"


def test_choices_that_sound_like_a_header_are_still_choices(write):
    path = write("a.csv", "sentence,A,B,key\nYou ask a,question,answer,A\nWet?,sun,rain,B\n")
    assert [row["answer"] for row in whyfor.convert(path)] == ["question", "rain"]


@pytest.mark.parametrize("text", ["[1] says so [2]", '["So" she said, "yes"]', "[1, 2]"])
def test_brackets_that_are_no_list_of_sentences_stay(text):
    (row,) = whyfor.convert([{"question": "q", "answer": "40", "rationale": text}])
    assert row["rationale"] == text


def test_a_reply_that_is_a_list_keeps_its_brackets():
    rows = [{"question": "Sort", "reasoning": "So.", "response": '["a", "b"]'}]
    (row,) = whyfor.convert(rows, answer_format="open")
    assert row["answer"] == '["a", "b"]'


@pytest.mark.parametrize(
    "row",
    [
        {"question": "q", "choices": [{"text": "x"}, {"text": "y"}], "answerKey": "B"},
        {"question": "q", "endings": [{"text": "x"}, {"text": "y"}], "answer": "B"},
        {"messages": CHAT},
    ],
)
def test_a_json_file_may_hold_one_row(write, row):
    assert list(whyfor.convert(write("a.json", json.dumps(row)))) == list(whyfor.convert([row]))


def test_rows_under_a_key_that_sounds_like_a_cell_are_rows(write):
    path = write("a.json", json.dumps({"answers": [{"question": "Why?", "answer": "So"}]}))
    assert load_pairs(path).rows[0].answer == "So"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("question,answer\nWhy?,It is hot.\nThen, it melts.\nHow?,Thus\n", 3),
        ("question,answer\nWhy?,It is\nhot\n", 3),
        ("question,answer\nWhy is it\nhot?,So\nHow?,Thus\n", 2),
        ("question,answer,from\nWhy?,It is\nhot,Ann\nHow?,Thus,Bo\nWho?,Ann,Bo\n", 3),
        ('question,answer\nWhy?,"It is hot.\nThen, it melts."\nName one,Ice\nWho?,\n', 0),
        ("question,answer\nName one, Ice\nName another, Snow\n", 0),
        ("question,answer,from\nWhy?, So\nHow?,Thus,Bo\nWho?,Ann,Bo\n", 0),
    ],
)
def test_an_unquoted_line_break_is_warned_of(write, caplog, content, line):
    load_pairs(write("a.csv", content))
    assert caplog.text.count("a cell with a line break") == bool(line)
    assert not line or f"a.csv, line {line}: " in caplog.text


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        (",,question,label,reason\n,,Wet?,yes,Rain.\n,,Dry?,no,Rain.\n", ("no", "yes")),
        (",,question,label,reason\na,0,Wet?,yes,Rain.\na,1,Dry?,no,Rain.\n", ("no", "yes")),
        (",question,1,2,answer,reason\n0,Wet?,rain,sun,rain,It pours.\n", ("rain", "sun")),
    ],
)
def test_columns_with_no_name_are_no_choices(write, content, choices):
    assert tuple(next(iter(whyfor.convert(write("a.csv", content))))["choices"]) == choices


def test_quotes_behind_backslashes_are_not_left_in_a_tsv(write):
    content = '"question"\t"answer"\n"Why?"\t"So"\n"How?"\t"Say \\"when\\"."\n'
    with pytest.raises(InputError, match=r'line 3: .* write a quote inside it as ""'):
        load_pairs(write("a.tsv", content))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_conversations_need_no_key(write, name):
    chats = [
        [
            {"role": "user", "content": f"{n} + 1?"},
            {"role": "assistant", "content": f"#### {n + 1}"},
        ]
        for n in (20, 30)
    ]
    content = json.dumps(chats) if name == "a.json" else "\n".join(map(json.dumps, chats))
    rows = whyfor.convert(write(name, content))
    assert [(row["question"], row["answer"]) for row in rows] == [
        ("20 + 1?", "21"),
        ("30 + 1?", "31"),
    ]


def test_the_state_of_a_saved_dataset_is_not_its_rows(write):
    write("saved/data-00000-of-00001.arrow", b"")
    with pytest.raises(InputError, match="holds no CSV"):
        load_pairs(write("saved/state.json", '{"_data_files": [{"filename": "a"}]}').parent)


def test_backslashes_in_an_unquoted_tsv_are_text(write):
    rows = [('"Hello" in C?', 'printf("\\"Hello\\"");'), ('"Why?', "So"), ("Who?", 'Schr\\"o')]
    content = "\n".join(map("\t".join, [("question", "answer"), *rows]))
    assert [(p.question, p.answer) for p in load_pairs(write("a.tsv", content)).rows] == rows


def test_a_question_without_its_choices_is_no_footer(write):
    source = open_source(write("a.csv", "question,A,B,answer\nWet?,a,b,A\nWhy?,,,A\n"), None, "")
    with pytest.raises(InputError, match="line 3"):
        load_unanswered(source, Columns())


@pytest.mark.parametrize(
    "content",
    [
        QUIZ + "Exported by Ann,,,,\n",
        "id,question,A,B,answer\n1,Wet?,rain,sun,A\nExported by Ann,2026-01-01\n",
    ],
)
def test_a_footer_asks_nothing(write, content):
    source = open_source(write("a.csv", content), None, "rationales")
    rows = load_unanswered(source, Columns())
    assert [(row.question, row.choices) for row in rows] == [("Wet?", ("rain", "sun")), ("", ())]


def test_lines_above_the_header_are_not_skipped_unsaid(write, caplog):
    caplog.set_level("INFO", "whyfor")
    assert len(load_pairs(write("a.csv", "Why?,So\nquestion,answer\nHow?,Thus\n")).rows) == 1
    assert "the header is line 2" in caplog.text


@pytest.mark.parametrize(
    "second",
    [
        "Question,a,b,ANSWER,Rationale\nDry?,rain,sun,B,It shines.\n",
        "\ufeffquestion ,A,B,answer,rationale,\nDry?,rain,sun,B,It shines.\n",
        "rationale,question,A,answer,B\nIt shines.,Dry?,rain,B,sun\n",
    ],
)
def test_files_joined_end_to_end_give_the_rows_of_both(write, second):
    joined = write("joined.csv", QUIZ + second + QUIZ)
    clean = write("clean.csv", QUIZ + "Dry?,rain,sun,B,It shines.\nWet?,rain,sun,A,It pours.\n")
    assert list(whyfor.convert(joined)) == list(whyfor.convert(clean))
    ((_, table),) = open_source(joined, None, "rationales").tables
    assert [list(row) for _, row in table.rows()] == [table.columns] * 3


def test_a_row_of_numbers_is_no_header_in_another_order(write):
    rows = read_table(write("ids.csv", "0,1,2\n2,0,1\n3,4,5\n")).rows()
    assert [list(row.values()) for _, row in rows] == [["2", "0", "1"], ["3", "4", "5"]]


def test_a_header_in_another_order_is_warned_of_once(write, caplog):
    text = "question,1,2,answer\nWet?,rain,sun,rain\nanswer,question,1,2\nsun,Dry?,rain,sun\n"
    assert [row["answer"] for row in whyfor.convert(write("a.csv", text))] == ["rain", "sun"]
    assert caplog.text.count("line 3 is the header in another order") == 1


def test_a_cell_of_two_lines_that_r_quoted_is_not_split(write):
    text = 'question\tanswer\nWho?\t"He said \\"hi\\" and\nleft"\nWhy?\t"So"\n'
    with pytest.raises(InputError, match="line 2: a quoted cell does not end"):
        load_pairs(write("a.tsv", text))


def test_a_premise_is_not_lost_beside_a_question():
    row = {"premise": "The road was wet.", "question": "cause", "explanation": "Rain wets."}
    row |= {"choice1": "It rained.", "choice2": "It was hot.", "label": "It rained."}
    assert load_corpus([row]).rows[0].question == "The road was wet. cause"
    assert load_corpus([row], columns=Columns(question="question")).rows[0].question == "cause"
