"""A chat model's score for each rationale, from 1 to 5, by a rubric."""

import math
import re
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.options import PathName
from whyfor.core.progress import log
from whyfor.core.report.tables import counted
from whyfor.data.cells import quoted
from whyfor.data.examples import Example
from whyfor.data.text import encoding_of
from whyfor.models.chat.protocol import Ending, Message, Prompt, Reply, Request
from whyfor.models.chat.run import generate, open_generator
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.pool import Pool

_TOLD = tomllib.loads(Path(__file__).with_name("judge.toml").read_text("utf-8"))
_SCORES = (1, 2, 3, 4, 5)
_LONGEST_RUBRIC = 20_000
_ENDINGS: dict[Ending, str] = {
    "cut_off": "Cut off: {:,} (raise --judge-max-tokens).",
    "prompt_too_long": "Too long for the judge's window: {:,}.",
    "filtered": "Stopped by the server's filter: {:,}.",
    "empty": "Empty: {:,}.",
    "error": "Failed, and asked again by the next run: {:,}.",
}

# A server that cannot hold a model to the form lets it write prose. A digit there is the score only
# where it is given as one, and nothing follows that could change its meaning.
_STEP = re.compile(r"first[ _]wrong[ _]step\W{0,8}(?:is )?(?:step )?(\d{1,6}\b)?", re.I)
_OUR_SCALE = re.compile(r"\(?\b1 ?(?:[-–]|to) ?5\b\)?|(?:/|out of) ?5\b|(?<=\d)\.0\b", re.I)
_OTHER_SCALE = re.compile(r"\b[01] ?(?:[-–]|to) ?\d|out of \d", re.I)
_MARKS = r"[*_\"'`#\[\]() ]*"
_END = rf"{_MARKS}(?:[a-z ]+\))?(?:[.,;]? *$|[-–—:] +[a-z]"
_CLAUSE_END = rf"{_END}|[.,;}}<](?!\d| ?(?:or|maybe|perhaps)\b)|because|since)"
_ALONE = re.compile(rf"^{_MARKS}([1-5]){_END})", re.I | re.M)
_LABELLED = re.compile(
    rf"\b(?:score|rating){_MARKS}[:=>]\s*{_MARKS}([1-5]){_CLAUSE_END}", re.I | re.M
)
_GIVING = r"\b(?:score|rating|(?:I|I'd|would|will|I'll) (?:rate|give))\b[a-z ]{0,30}?"
_GIVEN = re.compile(rf"{_GIVING}{_MARKS}([1-5]){_CLAUSE_END}", re.I | re.M)
_RIVAL = re.compile(rf"(?<![\w.])([1-5]){_CLAUSE_END}", re.I | re.M)
_HEDGE = re.compile(
    r"(?:\b(?:not|never|cannot|if|unless|otherwise|for a|to (?!give)\w+ a)|n['’]t)\b[^.,;]*\Z", re.I
)


def judged(pool: Pool) -> Measured:
    options = pool.options
    if not options.judge:
        raise InputError("--signal judge needs a chat model. Name one with --judge.")
    judge = open_generator(
        options.judge,
        options.judge_url,
        flag="--judge",
        device=options.device,
        precision=options.precision,
        timeout=options.judge_timeout,
        concurrency=options.judge_concurrency,
    )
    steps = pool.steps() if pool.are_chains else [[] for _ in pool.facts]
    told = _TOLD["chains" if pool.are_chains else "rationales"]
    rubric = _rubric(options.rubric) if options.rubric else told["rubric"]
    task = f"{rubric}\n\n{_TOLD['warning']} {told['form']}"
    form = {"score": _SCORES, "first_wrong_step": ()} if pool.are_chains else {"score": _SCORES}
    prompts = [_prompt(task, row, own) for row, own in zip(pool.whole(), steps, strict=True)]
    calls = counted(len(set(prompts)), "call")
    log.info("Judging %s takes %s to %s, less those that are cached.", pool.name, calls, judge.name)
    request = Request(options.judge_max_tokens, form)
    replies = generate(judge, prompts, request, label="Judging", check_trial=_check_trial)
    values = np.array(list(map(score_in, replies)))
    unread = [reply if math.isnan(v) else None for reply, v in zip(replies, values, strict=True)]
    if failed := [reply for reply in unread if reply]:
        log.warning(
            f"{len(failed):,} of the judge's {len(replies):,} replies give no score from 1 to 5, "
            f"and those rows have none. {_reasons(failed)}"
        )
    remarks: dict[str, list] = {
        "unreadable_reply": [reply and (reply.text or reply.ending) for reply in unread]
    }
    if pool.are_chains:
        remarks["first_wrong_step"] = list(map(_wrong_step, replies, steps))
    return Measured(values, remarks=remarks, model=judge.name)


def _check_trial(replies: list[Reply]) -> None:
    if all(math.isnan(score_in(reply)) for reply in replies):
        raise InputError(
            f"The judge gave no score to any of {len(replies)} rows from all over the data, so it "
            f"was not asked about the rest. {_reasons(replies)}"
        )


def score_in(reply: Reply) -> float:
    """Return the reply's score from 0 to 1, or NaN if it gives no single score."""
    if (place := _place_of_score(reply)) is None:
        return math.nan
    stated = reply.text[place]
    # Whole scores tie. The probabilities at the score's own token tell such rows apart.
    rivals = reply.digit_chances.get(place, {})
    chances = {score: rivals.get(str(score), 0.0) for score in _SCORES}
    if 2 * chances[int(stated)] <= max(chances.values()):
        return (int(stated) - 1) / 4
    return (sum(score * p for score, p in chances.items()) / sum(chances.values()) - 1) / 4


def _place_of_score(reply: Reply) -> int | None:
    text = reply.text
    for other_number in (_STEP, _OUR_SCALE):
        text = other_number.sub(lambda found: " " * len(found[0]), text)
    if _OTHER_SCALE.search(text.partition("\n")[0]):
        return None
    marked = [found.start(1) for form in (_ALONE, _LABELLED) for found in form.finditer(text)]
    given = [found.start(1) for found in _GIVEN.finditer(text)]
    places = marked + [place for place in given if not _HEDGE.search(text[:place])]
    if len({text[place] for place in places}) != 1:
        return None
    # What is cut off may be thoughts, or go on to another score, unless it opens with one.
    opens_with_it = re.fullmatch(r"\W*(?:json\W*)?(?:score\W*)?", text[: min(places)], re.I)
    if opens_with_it:
        return min(places) if reply.ending in ("complete", "cut_off") else None
    # Prose can take a score back in more ways than a pattern knows: "It would score 5, but gets 2."
    is_final = set(_RIVAL.findall(text, max(places))) <= {text[min(places)]}
    return min(places) if is_final and reply.ending == "complete" else None


def _wrong_step(reply: Reply, steps: list[str]) -> int | None:
    found = _STEP.search(reply.text)
    number = int(found[1] or 0) if found else 0
    return number if 1 <= number <= len(steps) else None


def _prompt(task: str, row: Example, steps: list[str]) -> Prompt:
    lines = [f"Question: {row.asked}"]
    if row.choices:
        lines.append(f"Choices: {' | '.join(row.choices)}")
    if row.answer:
        lines.append(f"Correct answer: {row.answer}")
    numbered = [f"Step {number}: {step}" for number, step in enumerate(steps, 1)]
    lines += numbered or [f"Explanation: {row.rationale}"]
    return Message("system", task), Message("user", "\n".join([*lines, "", "Your score, 1 to 5:"]))


def _rubric(given: PathName) -> str:
    """Read a rubric, which is given as its text or as the file that holds it."""
    text, path = str(given), expanded(given)
    if len(text) < 250 and (path.is_file() or " " not in text.strip()):
        if not path.is_file():
            raise InputError(f"--rubric is a sentence or a text file. There is no file {text}.")
        with path.open(encoding=encoding_of(path)) as file:
            text = file.read(_LONGEST_RUBRIC + 1).removeprefix("\ufeff")
    if not 0 < len(text.strip()) <= _LONGEST_RUBRIC:
        raise InputError(f"--rubric must have 1 to {_LONGEST_RUBRIC:,} characters.")
    return text.strip()


def _reasons(unread: list[Reply]) -> str:
    endings = Counter(reply.ending for reply in unread)
    said = [why.format(endings[ending]) for ending, why in _ENDINGS.items() if endings[ending]]
    said += [reply.problem for reply in unread if reply.problem][:1]
    said += [f"One reply is {quoted([reply.text])}." for reply in unread if reply.text][:1]
    return " ".join(said)
