import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from whyfor.core.cache import Entry
from whyfor.core.files import replacing


def test_a_value_is_computed_once_even_by_two_workers():
    calls = []

    def compute():
        calls.append(1)
        time.sleep(0.2)
        return {"n": 1}

    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(lambda _: Entry.of("step", 1, x=1).value(compute), range(2)))
    assert (values, calls) == ([{"n": 1}] * 2, [1])


@pytest.mark.parametrize("file", ["value.json", "entry.json"])
def test_a_damaged_entry_is_made_again(file):
    entry = Entry.of("step", 1, x=1)
    entry.value(lambda: 1)
    (entry.folder / file).write_text("7")
    assert entry.value(lambda: 2) == 2


def test_a_failed_build_leaves_its_scratch_and_no_entry():
    def failing(folder, scratch):
        (folder / "half").touch()
        (scratch / "checkpoint").write_text("step 5")
        raise KeyboardInterrupt

    entry = Entry.of("step", 1)
    with pytest.raises(KeyboardInterrupt):
        entry.make(failing)
    assert not entry.folder.exists()
    made = entry.make(lambda folder, scratch: (scratch / "checkpoint").rename(folder / "found"))
    assert sorted(path.name for path in made.iterdir()) == ["entry.json", "found"]


def test_a_failed_write_leaves_the_old_content(tmp_path):
    target = tmp_path / "out" / "file"
    with replacing(target) as draft:
        draft.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(target) as draft:
        draft.write_text("ne")
        raise OSError("full")
    assert [path.read_text() for path in target.parent.iterdir()] == ["old"]


def test_the_next_write_clears_up_after_a_kill_between_two_renames(tmp_path):
    (target := tmp_path / "out" / "graph").mkdir(parents=True)
    (target / "old").touch()
    script = (
        "import os, pathlib, sys; from whyfor.core.files import replacing\n"
        "real = pathlib.Path.replace\n"
        "pathlib.Path.replace = lambda a, b: os._exit(9) if b.name == 'graph' else real(a, b)\n"
        "with replacing(pathlib.Path(sys.argv[1])) as draft: draft.mkdir()"
    )
    assert subprocess.run([sys.executable, "-c", script, target]).returncode == 9
    with pytest.raises(OSError, match="full"), replacing(target):
        raise OSError("full")
    assert sorted(path.name for path in target.parent.rglob("*")) == ["graph", "old"]
