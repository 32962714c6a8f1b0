"""`whyfor.convert`: any questions, answers and rationales in the unified format."""

import os
from collections.abc import Sequence
from typing import Any

from whyfor.converting.result import Converted, ConvertedRow
from whyfor.core.errors import InputError
from whyfor.core.jobs import announced
from whyfor.core.records import ABSENT
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.data.prompts import baseline_prompt, infusion_prompt
from whyfor.data.splits import train_and_eval

_SPLIT_SEED = 0


def convert(
    data: Any,
    *,
    split: str | None = None,
    sealed: bool = False,
    data_dir: str | os.PathLike[str] | None = None,
    question: str | None = None,
    choices: str | Sequence[str] | None = None,
    answer: str | None = None,
    rationale: str | None = None,
    id: str | None = None,
    group: str | None = None,
    answer_format: str | None = None,
) -> Converted:
    """Give each row of `data` with its Baseline and Infusion prompts.

    `data` is a path, a name, a hub data set, a list of dicts, a frame or a `Dataset`. All rows
    come in file order, unless `split` is "train" or "eval". `sealed` adds each rationale as
    `score(controls=True)` seals it. The other keywords name columns.
    """
    if split not in (None, "train", "eval"):
        raise InputError(f"--split is {split!r}. Use train or eval, or leave it out for all rows.")
    columns = Columns(question, choices, answer, rationale, id, group, answer_format=answer_format)
    with announced("convert", data):
        corpus = load_corpus(data, columns=columns, data_dir=data_dir, need_rationale=False)
    examples = corpus.rows
    if split:
        train, scored = train_and_eval(corpus, _SPLIT_SEED, fewest=(1, 1))
        examples = train if split == "train" else scored
    rows = [
        ConvertedRow(
            id=example.id,
            question=example.question,
            choices=list(example.choices),
            answer=example.answer,
            accepted=ABSENT if example.choices else [example.answer, *example.also],
            rationale=example.rationale,
            baseline=baseline_prompt(example),
            infusion=infusion_prompt(example),
        )
        for example in examples
    ]
    if sealed:
        from whyfor.auditing.sealing import Sealer

        for row, text in zip(rows, map(Sealer(corpus), examples), strict=True):
            row.sealed = text
    return Converted(data=corpus.name, dropped=corpus.dropped, rows=rows)
