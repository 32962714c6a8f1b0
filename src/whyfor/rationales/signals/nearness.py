"""How near a rationale is in meaning to its question and answer, by a sentence encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whyfor.models.sources import ModelSource, locate
from whyfor.rationales.signals import settings
from whyfor.rationales.signals.cached import RowModel, outputs_of
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.passages import Passage, cut_among
from whyfor.rationales.signals.pool import Texts

#: Its details. Each is a cosine: of the reasons, or of their new words alone, with the question and
#: answer (the claim), the answer, the nearest wrong choice that they name, or empty talk.
COSINES = ("claim", "answer", "rival", "talk", "new_claim", "new_reasons", "new_talk")

_FLAG = "--nearness-model"
#: Synthetic phrases that praise an answer and give no reason. Only their mean meaning counts.
_EMPTY_TALK = Path(__file__).with_name("empty_talk.txt")


def nearness(rows: Texts) -> Measured:
    source = locate(rows.options.nearness_model or settings.NEARNESS_MODEL, _FLAG, None)
    inputs = [(p.reasons, p.new_words, p.claim, p.answer, *_rivals(p)) for p in rows.passages]
    found = outputs_of("nearness", 3, source, _load, rows.options.device, inputs).astype(float)
    values = found[:, 0].clip(0, 1) * rows.has_reasons
    return Measured(values, found, cut=cut_among(rows.passages), model=source.name)


def _rivals(row: Passage) -> list[str]:
    return sorted(row.choices_in(row.reasons) - {row.answer})


def _load(source: ModelSource, device: str) -> RowModel:
    from whyfor.models.sentence_encoder import SentenceEncoder

    encode = SentenceEncoder(source, _FLAG, device)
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
