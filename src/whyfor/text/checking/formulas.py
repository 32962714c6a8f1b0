"""Formulas in LaTeX or plain text, compared in a process that a time limit can end.

Math-Verify's own limit is a signal, which neither a thread nor a long multiplication heeds.
"""

import atexit
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from whyfor.text.checking.comparison import Comparison
from whyfor.text.checking.notation import CURRENCY
from whyfor.text.checking.quantities import amount_of
from whyfor.text.lists import CUES, respeller

SECONDS = 5.0
#: A real answer is short.
_LONGEST = 300

_NAMES = CUES["functions"]
_NO_WORDS = re.compile(rf"\\(?:begin|end)\{{\w+\}}|\\[A-Za-z]+|(?<![a-z])(?:{_NAMES}|inf|abs|oo)\b")
#: Three letters in a row are a word, unless a sign of math touches them.
_WORD = re.compile(
    r"[A-Za-z]{4}|(?<![\d{^A-Za-z])[A-Za-z]{3}(?![}^_])|\b(?i:is|or|to|of|in|so|it|es|at|no|we|if)\b"
    r"|[^\0-ϿḀ-⯿]|[À-ÖØ-öø-ɏḀ-ỿ]"
)
_MATH = re.compile(rf"[\d\\^=<>≤≥≠]|[\w)] ?[-+*/] ?[\w(]|^-[a-z]\Z|\w!\Z|\b(?:{_NAMES})\b")
#: Algebra would misread these, or leave a part of them unread. They are compared as strings.
_LITERAL = re.compile(
    r"(?<![\\A-Za-z])(?!\de-?\d)[A-Za-z]{1,3}\d|[A-Z]{2}_|_\{?\d+\}? ?[A-Z]"  # H2O and CH_3OH
    rf"|\A{CURRENCY}?[\d.,]+%?(?: ?- ?{CURRENCY}?[\d.,]+%?)+\Z"  # A range or a score, such as 3-1
    r"|\d\.\d+\.\d|\d \d+(?![\d/])|\d_|\A0\d{3}"  # 1.2.3, 1 2 and 0110
    r"|['\"`;:?@#$]|==|\+\+|--|//|[-+*/^]\Z|[-+]\}|\w\[|[A-Za-z]\.\w"  # Code, ions and primes
)
_as_latex = respeller("formulas")
_CALL = re.compile(r"(\\sqrt|\^|\babs) *\(")


def has_words(text: str) -> bool:
    """Whether plain math holds prose."""
    return bool(_WORD.search(_NO_WORDS.sub(" ", text)))


def is_formula(text: str) -> bool:
    """Whether plain math is a formula and nothing more. A lone letter is a word."""
    if not _MATH.search(text) or has_words(text) or not re.search(r"\w", text):
        return False
    return not _LITERAL.search(_NO_WORDS.sub("()", text))


def _latex(text: str, in_radians: bool) -> str:
    if (amount := amount_of(text)) and not re.fullmatch(r"[A-Za-z°]{1,2}", amount.unit):
        value = amount.value / (100 if amount.is_percent else 1)
        return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
    text = _as_latex(text)
    while (call := _CALL.search(text)) and (end := _closing_bracket(text, call.end())):
        inner = text[call.end() : end]
        braced = f"|{inner}|" if call[1] == "abs" else f"{call[1]}{{{inner}}}"
        text = text[: call.start()] + braced + text[end + 1 :]
    return re.sub(r"([\d.]+)°", r"(\1 \\pi / 180)" if in_radians else r"\1", text)


def _closing_bracket(text: str, start: int) -> int | None:
    depth = 1
    for place in range(start, len(text)):
        depth += (text[place] == "(") - (text[place] == ")")
        if not depth:
            return place
    return None


@lru_cache(maxsize=100_000)
def compare_formulas(gold: str, answer: str) -> Comparison:
    """Both are plain math. Nothing in them is evaluated as code."""
    if max(len(gold), len(answer)) > _LONGEST:
        return "unclear"
    in_radians = bool(re.search("pi|sin|cos|tan", gold + answer))
    one, other = _latex(gold, in_radians), _latex(answer, in_radians)
    if one.replace(" ", "") == other.replace(" ", ""):
        return "equal"
    return _comparer_of(os.getpid()).compare(one, other)


class _Comparer:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None
        atexit.register(self.close)

    def compare(self, gold: str, answer: str) -> Comparison:
        with self.lock:
            try:
                reply = self._ask(json.dumps([gold, answer, SECONDS]))
            except BaseException:  # Otherwise the next question would get this one's reply.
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
                [sys.executable, "-P", str(Path(__file__).with_name("algebra.py"))],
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
