"""`whyfor.convert`: any questions, answers and rationales in the unified format."""

from whyfor.auditing.votes import load_answered
from whyfor.converting.result import Converted, ConvertedRow
from whyfor.converting.settings import ConvertSettings
from whyfor.core.jobs import announced
from whyfor.core.records import ABSENT
from whyfor.core.settings import command
from whyfor.data.prompts import baseline_prompt, infusion_prompt
from whyfor.data.splits import train_and_eval

_SPLIT_SEED = 0


@command(ConvertSettings)
def convert(settings: ConvertSettings) -> Converted:
    """Give each row of `data` with its Baseline and Infusion prompts, in file order.

    `data` may also be a list of dicts, a frame or a `Dataset`.
    """
    with announced("convert", settings.data):
        corpus = load_answered(
            settings.data,
            columns=settings.columns(),
            data_dir=settings.data_dir,
            need_rationale=False,
        )
    examples = corpus.rows
    if settings.split:
        train, scored = train_and_eval(corpus, _SPLIT_SEED, fewest=(1, 1))
        examples = train if settings.split == "train" else scored
    rows = [
        ConvertedRow(
            id=example.id,
            question=example.question,
            context=example.context or ABSENT,
            choices=list(example.choices),
            answer=example.answer,
            accepted=ABSENT if example.choices else [example.answer, *example.also],
            rationale=example.rationale,
            baseline=baseline_prompt(example),
            infusion=infusion_prompt(example),
        )
        for example in examples
    ]
    if settings.sealed:
        from whyfor.scoring.sealer import Sealer

        for row, text in zip(rows, Sealer(corpus, settings.encoder).seal(examples), strict=True):
            row.sealed = text
    return Converted(data=corpus.name, dropped=corpus.dropped, rows=rows)
