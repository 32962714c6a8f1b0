"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.cells import CellError, Row, as_cell
from whyfor.data.choices import ChoiceReader, in_no_telling_order
from whyfor.data.columns import ColumnFinder, Columns, usual_columns
from whyfor.data.exports.views import Splitter, record_in, split_up, with_cells
from whyfor.data.layout import find_asked
from whyfor.data.records import nested
from whyfor.data.sampling import sampled
from whyfor.data.tables import Table, record_table

#: Of one continuation: its log-likelihood, and whether it is the greedy one.
_LIKELIHOODS = re.compile(r"(?:(?:-?[\d.]+(?:e[+-]?\d+)?|-?inf|nan) (?:true|false) )+", re.I)
_LETTER = re.compile(r"\(?[A-Z][.)]?")
_NO_REPLIES = (
    "The harness scored this task by likelihood, so the model wrote no reasons. Run a "
    "generate_until task, or name a field of 'doc' with --rationale."
)
_ONLY_SCORES = (
    "This is the harness's summary. Run it with --log_samples, and give a samples_*.jsonl file."
)
#: So many that share a target show that it is no matter of chance.
_ENOUGH_SAMPLES = 4
_MOSTLY = 0.8
_BETWEEN_CHOICES = 24  # characters, as in "\nOption (B): "


def read(table: Table) -> Table | None:
    if {"results", "configs", "n-shot"} <= set(table.columns):
        return replace(table, advice=_ONLY_SCORES)
    if not {"doc_id", "doc", "resps"} <= set(table.columns):
        return None
    top = sampled(table, table.entries(), 1).some_rows(200)
    if not (docs := [record_in(sample["doc"]) for sample in top]) or not docs[0]:
        return None
    asked = record_table(table.name, lambda _: enumerate(docs, 1))
    finder = ColumnFinder(asked)
    is_named = usual_columns("question", finder.names)
    with suppress(InputError):
        find_asked(
            finder, Columns(question=None if is_named else _longest_prompted(docs[0], top[0]))
        )
    nli = [name for part in ("premise", "hypothesis") for name in finder.taken.get(part, ())]
    question = finder.taken.get("question") or nli or _longest_prompted(docs[0], top[0])
    choices = [] if "answer" in finder.taken else finder.taken.get("choices", [])

    log.info(f"{table.name} is read as lm-evaluation-harness's samples.")
    note = cache(partial(log.info, "Lines that repeat a sample under another filter are left out."))
    if any(map(_replies, top)):
        if any(len(_replies(sample)) > 1 for sample in top) and "repeat" not in table.columns:
            table = replace(table, columns=[*table.columns, "repeat"])
        table = with_cells(split_up(table, partial(_splitter, note), "reply"), _generated, ["id"])
        is_shown = _are_prompted([(_choices(asked, choices, each), _prompt(each)) for each in top])
        roles = {"rationale": ["resps"], "choices": _in_doc(choices) if is_shown else []}
        # A task that checks its replies in code, such as IFEval, has a stand-in for a target.
        targets = {str(sample["doc_id"]): str(sample.get("target", "")).strip() for sample in top}
        if len(targets) >= _ENOUGH_SAMPLES and set(targets.values()) in ({""}, {"0"}):
            table, roles["answer"] = replace(table, flag_only=frozenset({"target"})), []
    else:
        table = replace(split_up(table, partial(_splitter, note), "sample"), advice=_NO_REPLIES)
        table, roles = _scored(table, top, partial(_choices, asked, choices))
        # Where the choices complete the prompt, as in WinoGrande, all continuations are the same.
        if not roles and choices:
            with suppress(InputError):
                answer = finder.need("answer", "answer|label")
                roles = {"choices": _in_doc(choices), "answer": _in_doc([answer])}
    target = ["target"] if "target" in table.columns else []
    return replace(table, roles={"question": _in_doc(question), "answer": target} | roles)


def _in_doc(fields: list[str]) -> list[str]:
    return [f"doc.{field}" for field in fields]


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        yield from (leaf for each in value for leaf in _leaves(each))
    else:
        yield str(value)


def _requests(sample: Row) -> list[list[Any]]:
    """The sample's requests. Each is a prompt, then a continuation or how to generate."""

    def values(cell: Any) -> list[Any]:
        if isinstance(cell, dict):  # gen_args_10 comes after gen_args_9
            return [cell[key] for key in sorted(cell, key=lambda key: (len(key), key))]
        return cell if isinstance(cell, list) else []

    return list(filter(None, map(values, values(nested(as_cell(sample.get("arguments")))))))


def _prompt(sample: Row) -> str:
    return " ".join(_leaves([request[0] for request in _requests(sample)[:1]]))


def _replies(sample: Row) -> list[str]:
    """What the model wrote, which is nothing where it only scored texts."""
    texts = list(_leaves(nested(as_cell(sample.get("resps")))))
    is_perplexity = [len(request) for request in _requests(sample)] == [1]
    return [] if is_perplexity or _LIKELIHOODS.fullmatch(" ".join([*texts, ""])) else texts


def _splitter(note: Callable[[], None]) -> Splitter:
    """The harness writes all samples once for each of a task's filters."""
    filters: dict[int, Any] = {}

    def split(sample: Row) -> list[Row]:
        # A task that shuffles its choices, as GPQA does, may log another `doc` each time.
        asked = _prompt(sample) or sample.get("doc")
        key = hash(repr([asked, *map(sample.get, ("doc_id", "resps", "repeat"))]))
        own = as_cell(sample.get("filter")) or object()  # early releases name none
        if filters.setdefault(key, own) != own:
            note()
            return []
        if len(replies := _replies(sample)) < 2:
            return [sample]
        return [sample | {"resps": [[text]], "repeat": n} for n, text in enumerate(replies, 1)]

    return split


def _cells(sample: Row) -> Row:
    id = "-".join(str(sample[key]) for key in ("doc_id", "repeat") if sample.get(key))
    return sample | {"doc": record_in(sample["doc"]), "id": sample.get("id") or id}


def _generated(sample: Row) -> Row:
    repeat = {"repeat": str(sample["repeat"])} if "repeat" in sample else {}
    return _cells(sample) | {"resps": "".join(_replies(sample))} | repeat


def _longest_prompted(doc: Row, sample: Row) -> list[str]:
    """The prompt itself is no question: it may begin with the same examples in every row."""
    prompt = _prompt(sample)
    fields = [f for f, text in doc.items() if isinstance(text, str) and text.strip() in prompt]
    return sorted(filter(doc.get, fields), key=lambda field: len(doc[field]))[-1:]


def _choices(docs: Table, fields: list[str], sample: Row) -> tuple[str, ...]:
    with suppress(CellError):
        return ChoiceReader(docs, fields).read(record_in(sample["doc"]))[0] if fields else ()
    return ()


def _are_prompted(asked: list[tuple[tuple[str, ...], str]]) -> bool:
    """Whether prompts show their choices, and in order: a letter means the prompt's choice."""
    ordered = [
        not prompt or _are_in_order(choices, prompt)
        for choices, prompt in asked
        if choices and (not prompt or all(choice in prompt for choice in choices))
    ]
    return sum(ordered) > _MOSTLY * len(ordered)


def _are_in_order(choices: tuple[str, ...], prompt: str) -> bool:
    """Whether the choices follow each other closely. Worked examples may hold them too."""
    ends = {found.end() for found in re.finditer(re.escape(choices[0]), prompt)}
    for choice in choices[1:]:
        starts = {end + gap for end in ends for gap in range(_BETWEEN_CHOICES)}
        ends = {start + len(choice) for start in starts if prompt.startswith(choice, start)}
    return bool(ends)


def _continuations(sample: Row) -> list[str]:
    """`acc_mutual_info` asks for each again, with no prompt."""
    return [str(each[1]).strip() for each in _requests(sample) if each[0] and len(each) > 1]


def _target(sample: Row) -> str:
    """AGIEval's index is in a list."""
    return re.sub(r"^\[(\d+)\]$", r"\1", str(sample.get("target", "")).strip())


def _scored(
    table: Table, top: list[Row], choices_in_doc: Callable[[Row], tuple[str, ...]]
) -> tuple[Table, dict[str, list[str]]]:
    """Of a multiple-choice task, the target is a continuation, or its index."""
    if len(set(_continuations(top[0]))) < 2:
        return with_cells(table, _cells, ["id"]), {}
    targets = list(map(_target, top))
    are_indexes = all(
        target in map(str, range(len(_continuations(sample))))
        for target, sample in zip(targets, top, strict=True)
    )
    is_fixed = len(set(targets)) == 1 and len(top) >= _ENOUGH_SAMPLES

    def cells(sample: Row) -> Row:
        scored, target = _continuations(sample), _target(sample)
        keys = [str(n) for n in range(len(scored))] if are_indexes else scored
        texts = choices_in_doc(sample) if all(map(_LETTER.fullmatch, scored)) else ()
        choices = texts if len(texts) == len(scored) else scored
        gold = choices[keys.index(target)] if target in keys else target
        shown = in_no_telling_order(choices) if are_indexes and is_fixed else choices
        return _cells(sample) | {"choices": list(shown), "target": gold}

    return with_cells(table, cells, ["id", "choices"]), {"choices": ["choices"]}
