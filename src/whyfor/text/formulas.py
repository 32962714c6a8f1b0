"""Whether two formulas are equal, by Math-Verify, in a process that a time limit can end.

Math-Verify's own limit is a signal, which neither a thread nor a long multiplication heeds. Run as
a script, this file is that process.
"""

import atexit
import faulthandler
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from typing import Literal

Comparison = Literal["equal", "different", "unreadable", "timeout"]

SECONDS = 5.0
#: A real answer is short.
_LONGEST = 300


class _Comparer:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None
        atexit.register(self.close)

    def compare(self, gold: str, answer: str) -> Comparison:
        with self.lock:
            try:
                reply = self._ask(json.dumps([gold, answer, SECONDS]))
            except BaseException:  # or the next question would get this one's reply
                self.close()
                raise
            if not reply:
                self.close()
        return json.loads(reply) if reply else "timeout"

    def _ask(self, question: str) -> str:
        is_new = self.process is None or self.process.poll() is not None
        if is_new:
            self.close()
            self.process = subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
        assert self.process and self.process.stdin and self.process.stdout
        if is_new and not self.process.stdout.readline():
            raise ImportError("Math-Verify does not start. Reinstall it: pip install math-verify")
        print(question, file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.kill()


@lru_cache
def _comparer_of(process_id: int) -> _Comparer:
    """A forked worker must not share its parent's pipes."""
    return _Comparer()


@lru_cache(maxsize=100_000)
def compare_formulas(gold: str, answer: str) -> Comparison:
    """Both are LaTeX without delimiters. Needs the `math` extra."""
    if max(len(gold), len(answer)) > _LONGEST:
        return "unreadable"
    return _comparer_of(os.getpid()).compare(gold, answer)


def _serve() -> None:
    from math_verify import LatexExtractionConfig, parse, verify

    def compare(*texts: str) -> Comparison:
        # LaTeX alone: the reader of plain expressions evaluates them.
        both = [parse(f"${t}$", [LatexExtractionConfig()], parsing_timeout=None) for t in texts]
        if verify(*both, timeout_seconds=None):
            return "equal"
        is_read = all(any(not isinstance(form, str) for form in forms) for forms in both)
        return "different" if is_read else "unreadable"

    print(compare(r"\frac{x}{2}", r"\sqrt{2}"), flush=True)  # the slow first one, off the clock
    for line in sys.stdin:
        gold, answer, seconds = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        reply = compare(gold, answer)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
