"""Runs the fenced blocks of a docs page in order, and checks the output that they show.

- `sh`: each `whyfor` line must succeed. `python`: must run; a page's blocks share their names.
- `pycon`: a doctest.
- `console`: `$ COMMAND`, then what it prints, notes first. `...` stands for any text or lines.
  `$ cat FILE` makes a file that is not there yet, with the text shown.

The models here are tiny and random, so a command that runs one prints other figures than a real
one. Its shown tables must be there with any figures in them.
"""

import doctest
import re
import shlex
import subprocess
from pathlib import Path

import typer

from whyfor.cli.main import build_app

#: These start other processes, never end or fine-tune twenty times, and have tests of their own.
#: Their flags are checked.
ONLY_PARSED = re.compile(r"--executor|^accelerate|^whyfor serve|study treu-ranking --out")
RUNS_A_MODEL = re.compile(
    r"whyfor (score|compare|train|ask|evaluate|tune|demo|study(?! --list)|explain.*--model"
    r"|select(?!.*--audit-only|.*--signal length)|select.*--verify)"
)
#: Other programs that are run. The rest install or download something.
FILE_TOOLS = {"cat", "cp", "cut", "grep", "head", "ls", "mkdir", "sed", "tail", "wc"}


def blocks(page):
    text = page.read_text("utf-8")
    return re.findall(r"^```(sh|console|python|pycon)\n(.*?)^```", text, re.M | re.S)


def shell(line, given=None):
    return subprocess.check_output(line, shell=True, input=given, encoding="utf-8")


def check_text(printed, shown):
    whole_lines = re.sub(r"^\.\.\.\n", "...", shown, flags=re.M)
    pattern = ".*".join(map(re.escape, whole_lines.split("...")))
    assert re.fullmatch(pattern, printed, re.S), f"The page shows:\n{shown}\nIt is:\n{printed}"


def check_tables(printed, shown):
    def rows(text):
        masked = re.sub(r"[-+]?\d+(?:[.,]\d+)*", "#", text)
        cells = (re.split(" {2,}", line.strip()) for line in masked.splitlines())
        return [row for row in cells if len(row) > 1 and "─" not in row[0]]  # a path is no table

    left = iter(rows(printed))
    for row in rows(shown):
        assert row in left, f"The page shows the row {row}. It is:\n{printed}"


class Reader:
    """Does what a page says, in the working folder. Each block is given the `known` names."""

    def __init__(self, cli, known):
        self.cli, self.known, self.names = cli, known, {}

    def follow(self, page):
        for language, text in blocks(page):
            self.names |= self.known
            getattr(self, language)(text)

    def python(self, text):
        exec(text, self.names)

    def pycon(self, text):
        test, report = doctest.DocTestParser().get_doctest(text, self.names, "", None, 0), []
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
        self.names = test.globs

    def sh(self, text):
        for line in text.replace("\\\n", "").splitlines():
            self.run(line)

    def console(self, text):
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
        assert steps, f"No line starts with `$ `:\n{text}"
        for line, shown in steps:
            line = re.sub(r"\s*\\\n\s*", " ", line)
            if (file := re.fullmatch(r"cat (\S+)", line)) and not Path(file[1]).exists():
                Path(file[1]).write_text(shown, encoding="utf-8")
                continue
            printed = self.run(line, may_fail="Error: " in shown)
            if not shown.strip():
                continue
            assert printed is not None, f"{line} is not run, so its output cannot be checked"
            shown = shown.rstrip("\n") + "\n"
            if RUNS_A_MODEL.search(line) and "Error: " not in shown:
                check_tables(printed, shown)
            else:
                check_text(printed, shown)

    def run(self, line, may_fail=False):
        """What it prints, or `None` if it is not run."""
        command, _, pipe = line.partition(" | ")
        words = shlex.split(command, comments=True)
        if words and words[0] in FILE_TOOLS:
            return shell(line)
        if "whyfor" not in words or words[0] in ("pip", "cd"):
            return None
        arguments = words[words.index("whyfor") + 1 :]
        if ONLY_PARSED.search(line):
            typer.main.get_command(build_app()).commands[arguments[0]].make_context(
                "", arguments[1:]
            )
            return None
        run = self.cli(*arguments)
        assert run.code == 0 or may_fail, f"{line}\n{run.err}"
        is_piped = pipe and pipe.split()[0] in FILE_TOOLS
        on_a_terminal = re.sub(r"\n\nWarning: .*", "\n", run.out, flags=re.S)  # not twice
        return run.err + (shell(pipe, run.out) if is_piped else on_a_terminal)
