"""The signals that a small pretrained model gives. Its outputs for each row are cached."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from whyfor.core.cache import Entry
from whyfor.core.progress import progress
from whyfor.models.hardware import choose, keeping_freed_memory
from whyfor.models.sources import DECODER, ModelSource, class_number, entailed_class, locate
from whyfor.rationales.signals import settings
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.pool import Passage, Texts, cut_among

_ROWS_AN_ENTRY = 200
_FILE = "outputs.npy"

#: Gives `[rows, numbers]`.
RowModel = Callable[[Sequence[Any]], np.ndarray]


def outputs_of(
    step: str,
    version: int,
    source: ModelSource,
    load: Callable[[ModelSource, str], RowModel],
    device: str,
    inputs: Sequence[Any],
) -> np.ndarray:
    """`load(source, device)` is called only if some of the outputs are not cached yet."""
    model = cache(lambda: load(source, choose(device, "fp32").device))
    revision = source.revision()

    def build(part: Sequence[Any], folder: Path, _scratch: Path) -> None:
        np.save(folder / _FILE, model()(part).astype(np.float32))

    found = []
    label = f"Reading with {source.short_name}"
    with progress(label, len(inputs)) as advance, keeping_freed_memory():
        for start in range(0, len(inputs), _ROWS_AN_ENTRY):
            part = inputs[start : start + _ROWS_AN_ENTRY]
            folder = Entry.of(step, version, model=revision, rows=part).make(partial(build, part))
            found.append(np.load(folder / _FILE))
            advance(len(part))
    return np.concatenate(found)


#: Its details. Each is a cosine: of the reasons, or of their new words alone, with the question and
#: answer (the claim), the answer, the nearest wrong choice that they name, or empty talk.
COSINES = ("claim", "answer", "rival", "talk", "new_claim", "new_reasons", "new_talk")

_NEARNESS_FLAG = "--nearness-model"
#: Synthetic phrases that praise an answer and give no reason. Only their mean meaning counts.
_EMPTY_TALK = Path(__file__).with_name("empty_talk.txt")


def nearness(rows: Texts) -> Measured:
    """How near a rationale is in meaning to its question and answer, by a sentence encoder."""
    source = locate(rows.options.nearness_model or settings.NEARNESS_MODEL, _NEARNESS_FLAG, None)
    inputs = [(p.reasons, p.new_words, p.claim, p.answer, *_rivals(p)) for p in rows.passages]
    found = outputs_of("nearness", 3, source, _load_nearness, rows.options.device, inputs).astype(
        float
    )
    values = found[:, 0].clip(0, 1) * rows.has_reasons
    return Measured(values, found, cut=cut_among(rows.passages), model=source.name)


def _rivals(row: Passage) -> list[str]:
    return sorted(row.choices_in(row.reasons) - {row.answer})


def _load_nearness(source: ModelSource, device: str) -> RowModel:
    from whyfor.models.sentence_encoder import SentenceEncoder

    encode = SentenceEncoder(source, _NEARNESS_FLAG, device)
    talk = encode(_EMPTY_TALK.read_text(encoding="utf-8").splitlines()).mean(0)

    def outputs(rows: Sequence[tuple[str, ...]]) -> np.ndarray:
        texts = list(dict.fromkeys(text for row in rows for text in row))
        vector = dict(zip(texts, encode(texts), strict=True)) | {"": np.zeros_like(talk)}
        return np.array([_cosines(talk, *(vector[text] for text in row)) for row in rows])

    return outputs


def _cosines(talk: np.ndarray, *vectors: np.ndarray) -> list[float]:
    said, new, claim, answer, *rivals = vectors
    rival = max((said @ each for each in rivals), default=0)
    return [said @ claim, said @ answer, rival, said @ talk, new @ claim, new @ said, new @ talk]


_ENTAILMENT_FLAG = "--entailment-model"
#: The model is far too sure of itself on such pairs. Untempered, most would score 0 or 1.
_TEMPERATURE = 4


def entailment(rows: Texts) -> Measured:
    """Whether a rationale bears its answer out, by a model for natural language inference."""
    source = locate(
        rows.options.entailment_model or settings.ENTAILMENT_MODEL, _ENTAILMENT_FLAG, None
    )
    entailed, classes = entailed_class(source, _ENTAILMENT_FLAG), len(source.config()["id2label"])
    pairs = [(row.reasons, row.claim) for row in rows.passages]
    found = outputs_of("inference", 2, source, _load_entailment, rows.options.device, pairs)
    log_chances = found[:, :classes].astype(float)
    # Most pairs are neutral, so the odds against contradiction say more than entailment alone.
    denied = class_number(source, "contradict")
    against = (
        np.delete(log_chances, entailed, 1).max(1) if denied is None else log_chances[:, denied]
    )
    odds = log_chances[:, entailed] - against
    return Measured(
        rows.has_reasons / (1 + np.exp(-odds / _TEMPERATURE)),
        details=log_chances,
        vectors=found[:, classes:],
        cut=cut_among(rows.passages),
        model=source.name,
    )


def _load_entailment(source: ModelSource, device: str) -> RowModel:
    from whyfor.models.entailment import EntailmentModel

    return EntailmentModel(
        source, entailed_class(source, _ENTAILMENT_FLAG), _ENTAILMENT_FLAG, device
    ).readings


_FLUENCY_FLAG = "--fluency-model"


def fluency(rows: Texts) -> Measured:
    """How likely a language model finds a rationale, once it has read the question and answer."""
    source = locate(rows.options.fluency_model or settings.FLUENCY_MODEL, _FLUENCY_FLAG, (DECODER,))
    pairs = [(row.lead_in, f" {row.reasons}\n") for row in rows.passages]
    mean, most, total = outputs_of(
        "fluency", 1, source, _load_fluency, rows.options.device, pairs
    ).T
    return Measured(
        -np.where(rows.has_reasons, mean, mean.max() + 1).astype(float),
        details=np.column_stack([most, np.log1p(total)]),
        cut=cut_among(rows.passages),
        model=source.name,
    )


def _load_fluency(source: ModelSource, device: str) -> RowModel:
    from whyfor.models.surprisal import SurprisalModel

    surprisals = SurprisalModel(source, _FLUENCY_FLAG, device)

    def outputs(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return np.array([[nats.mean(), nats.max(), nats.sum()] for nats in surprisals(pairs)])

    return outputs
