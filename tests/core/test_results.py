"""Typed results, read from each stored example."""

import copy
import json
import pickle
import sys
import typing
from pathlib import Path
from types import UnionType

import pytest
from promises.stored_inputs import holds

import whyfor
from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.results import Listed

STORED = Path(__file__).parents[1] / "promises" / "stored"
FIRST = STORED / "1" / "results"
each_example = pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/results/*.json")), ids=lambda p: f"{p.parts[-3]}-{p.stem}"
)


def content(path):
    return {k: v for k, v in json.loads(path.read_bytes()).items() if k not in ("whyfor", "format")}


def check(value, hint, where):
    """That the value has the declared type, all the way down, and no key is left undeclared."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(hint, UnionType):
        if value is not None or type(None) not in inner:
            (wanted,) = (each for each in inner if each is not type(None))
            check(value, wanted, where)
    elif origin in (list, dict):
        assert isinstance(value, origin), where
        for each in value.values() if origin is dict else value:
            check(each, inner[-1], where)
    elif hint is not typing.Any:
        assert isinstance(value, int | float if hint is float else hint), where
        if isinstance(value, Record):
            hints = typing.get_type_hints(hint)
            for key in value.keys():  # noqa: SIM118 (a loop over some results gives their rows)
                assert key in hints, f"{where}.{key} is not declared"
                if typing.get_origin(hints[key]) is not typing.ClassVar:
                    check(getattr(value, key), hints[key], f"{where}.{key}")


@each_example
def test_the_declared_types_are_true_and_reading_loses_nothing(path, tmp_path):
    result = whyfor.load(path)
    result.save(tmp_path / "unread.json")
    check(result, type(result), result.kind)
    result.save(tmp_path / "read.json")
    assert holds(content(tmp_path / "read.json"), content(tmp_path / "unread.json"))
    assert holds(content(tmp_path / "read.json"), content(path))


@each_example
def test_a_result_still_reads_as_a_dict(path):
    result, stored = whyfor.load(path), content(path)
    assert holds(dict(result), stored)
    for key in stored.keys() - {"tables"}:
        assert key in result and key in dir(result)
        assert json.dumps(getattr(result, key)) == json.dumps(result[key])
    if isinstance(result, Listed):
        assert holds(list(map(dict, result)), stored[result._listed])
    else:
        assert list(result) == list(result.keys())


@each_example
def test_a_result_pickles_and_copies(path):
    result = whyfor.load(path)
    check(result, type(result), result.kind)  # so that its parts are records
    assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
    assert b"whyfor.c" not in pickle.dumps(result.to_dict()), "to_dict gives built-in types"


def test_a_key_that_a_run_lacks_is_absent():
    score = whyfor.load(FIRST / "score.json")
    assert ("sealed" in score, hasattr(score, "sealed")) == (False, False)
    assert (getattr(score, "sealed", 7), "sealed" in dir(score)) == (7, False)
    with pytest.raises(KeyError):
        score["sealed"]


def test_unknown_keys_are_kept():
    stored = content(FIRST / "score.json") | {"later": 1}
    stored["treu"]["method"] = "new"
    score = whyfor.Score.of(stored)
    assert (score.later, score.treu["method"]) == (1, "new")
    assert score.to_dict()["treu"]["method"] == "new"


def test_a_record_keeps_the_order_of_its_keywords():
    class Sizes(Record):
        train: int
        test: int = ABSENT

    assert json.dumps(Sizes(test=1, train=2)) == '{"test": 1, "train": 2}'
    assert Sizes(train=2, test=ABSENT) == {"train": 2}


def test_a_default_fills_a_missing_key_and_an_omitted_one_only_reads():
    class Sizes(Record):
        dropped: int = 0
        names: list[str] = omitted([])

    sizes = Sizes.of({})
    assert (sizes, sizes.names, sizes.replace(dropped=2)) == ({"dropped": 0}, [], {"dropped": 2})


def test_rows_are_typed_once():
    score = whyfor.load(FIRST / "score.json")
    assert type(score.per_row[0]["settings"]["baseline|baseline"]) is dict, "unread, so plain"
    score.per_row[1] = plain = dict(score.per_row[1])
    assert score.per_row[1] is plain, "a second read does not go through the rows"


@pytest.mark.parametrize(
    ("kind", "rows", "column"),
    [
        ("score", lambda r: r.rows.eval, "accuracy.infusion|infusion"),
        ("compare", lambda r: next(iter(r.columns.values())).rows.eval, "question"),
        ("select", lambda r: r.rows.kept + r.rows.dropped, "kept"),
        ("evaluate", lambda r: r.rows.eval, "scores.rougeL"),
        ("explain", lambda r: r.rows, "graph"),
        ("convert", len, "infusion"),
        ("answers", len, "paths"),
        ("answer", lambda r: 1, "answer"),
        ("train", lambda r: 1, "rows.train"),
        ("tune", lambda r: len(r.trials), "settings.depths"),
        ("study", lambda r: len(r["tables"]["results"]["rows"]), "data"),
        ("dry-run", lambda r: len(r.jobs), "seconds"),
        ("cache", lambda r: len(r.kinds), "bytes"),
        ("graph-info", lambda r: 1, "edges"),
        ("graph-link", lambda r: len(r.keywords), "degree"),
    ],
)
def test_a_frame_has_a_row_for_each_row(kind, rows, column):
    result = whyfor.load(FIRST / f"{kind}.json")
    assert len(result.to_pandas()[column]) == rows(result) > 0


def test_a_scores_frame_adds_up_to_its_figures():
    score = whyfor.load(FIRST / "score.json")
    frame = score.to_pandas()
    assert {n: frame[f"accuracy.{n}"].mean() for n in score.accuracy} == pytest.approx(
        score.accuracy
    )


def test_an_audits_frame_has_the_rows_with_no_finding_too():
    reasons = ["Its feathers let it fly far", "", "Its gills work under water"]
    rows = [
        {"question": f"Which is number {n}?", "choices": ["bird", "fish"], "answer": "bird"}
        | {"id": "twin", "rationale": reason}
        for n, reason in enumerate(reasons)
    ]
    audit = whyfor.audit(rows)
    assert audit.to_pandas()["empty"].tolist() == [False, True, False]
    assert "every_row" not in audit.to_dict()
    with pytest.raises(whyfor.InputError, match="Run the audit again"):
        whyfor.load(FIRST / "audit.json").to_pandas()


def test_a_frame_without_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(whyfor.InputError, match="'pandas' extra"):
        whyfor.load(FIRST / "score.json").to_pandas()


@pytest.mark.slow
def test_mypy_knows_the_fields(tmp_path, monkeypatch):
    from mypy import api

    monkeypatch.chdir(tmp_path)  # away from the project's own mypy settings
    monkeypatch.setenv("MYPYPATH", str(Path(whyfor.__file__).parents[1]))
    # With no installed packages in sight, mypy does not spend a minute on torch.
    flags = ["--no-site-packages", "--ignore-missing-imports", "--follow-imports=silent"]
    program = """
import whyfor
result = whyfor.score("data.csv")
reveal_type(result.treu.low)
result.treuu
result.treu.lo
whyfor.Estimate(value=0.0, low=0.0, hihg=0.0)
whyfor.score("data.csv", epochz=1)
reveal_type(whyfor.ask("model", "Why?", beams=2).answer)
whyfor.ask("model", ["Why?"]).answer
whyfor.ask("model", "Why?", beamz=2)
"""
    said, _, _ = api.run([*flags, "-c", program])
    assert ':4: note: Revealed type is "float"' in said.replace("builtins.", "")
    assert ':5: error: "Score" has no attribute "treuu"' in said
    assert ':6: error: "Estimate" has no attribute "lo"' in said
    assert ':7: error: Unexpected keyword argument "hihg"' in said
    assert ':8: error: Unexpected keyword argument "epochz"' in said
    assert ':9: note: Revealed type is "str"' in said.replace("builtins.", "")
    assert ":9: error" not in said
    assert ':10: error: "Answers" has no attribute "answer"' in said
    assert ":11: error" in said
