import pytest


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
