import pytest

import whyfor


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("score absent.csv", "report.html"),
        ("audit absent.csv", "report.html"),
        ("study negation --data absent.csv", "folder"),
        ("graph build absent.csv", "graph"),
        ("train absent.csv --no-walk", "model"),
    ],
)
def test_a_place_that_cannot_be_written_is_refused_before_any_reading(
    cli, tmp_path, monkeypatch, command, name
):
    (tmp_path / "notes").write_text("mine")
    done = cli(*command.split(), "--out", tmp_path / "notes" / "new" / name)
    assert (done.code, "notes is a file" in done.err) == (2, True)

    monkeypatch.setattr("os.access", lambda *_: False)  # modes do not bind root
    done = cli(*command.split(), "--out", tmp_path / "new" / name)
    assert (done.code, "is not open to writing" in done.err) == (2, True)


def test_a_name_may_start_with_a_tilde(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~quiz.csv").write_text("question,A,B,answer,rationale\nWet?,rain,sun,A,Drops.\n")
    (tmp_path / "~facts.csv").write_text("rain,Causes,wet\n")
    assert cli("audit", "~quiz.csv", "--out", "~audit.json").code == 0
    assert cli("graph", "build", "~facts.csv", "--out", "~graph").code == 0
    assert cli("explain", "~quiz.csv", "--graph", "~graph", "--out", "~told.csv").code == 0
    assert "rain causes wet" in (tmp_path / "~told.csv").read_text().lower()
    assert (tmp_path / "~audit.json").is_file()


def test_a_tilde_is_the_home_folder_in_python_too(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "facts.csv").write_text("Q1,Causes,wet\n")
    (tmp_path / "labels.csv").write_text("id,label\nQ1,rain\n")
    whyfor.graph.build("~/facts.csv", labels="~/labels.csv", out="~/graph")
    rows = [{"question": "Is rain?", "choices": ["wet", "dry"]}]
    assert "rain causes wet" in whyfor.explain(rows, graph="~/graph").rationales[0].lower()


@pytest.mark.parametrize(
    "command",
    ["audit loop", "audit absent.csv --out loop/audit.json", "graph build absent.csv --out loop"],
)
def test_a_loop_of_links_is_refused(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    done = cli(*command.split())
    assert (done.code, "loop" in done.err) == (2, True)
