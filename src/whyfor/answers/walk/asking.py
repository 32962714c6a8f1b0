"""Answer questions, and say which paths were walked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch

from whyfor.answers.answer import Answer, WalkedPath, answer_without
from whyfor.answers.config import Decoding
from whyfor.answers.paths import Step, forced_hops, path_record
from whyfor.answers.walk.model import Answerer
from whyfor.answers.walk.questions import EncodedQuestion
from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.core.records import ABSENT
from whyfor.models.batches import map_in_passes
from whyfor.models.hardware import Hardware
from whyfor.models.pretrained import evaluating

#: Decoding is bound by reading the weights, so many questions share each read.
_TOKENS_A_PASS = 8000

Written = tuple[str, list[list[Step]]]


def answer(
    model: Answerer,
    texts: Sequence[str],
    decoding: Decoding | None,
    hardware: Hardware,
    via: Mapping[str, str] | None = None,
    ablate: bool = False,
) -> list[Answer]:
    """With no `decoding`, it only walks, and writes nothing."""
    questions = [model.question(text) for text in texts]
    if via and not questions[0].declined:
        questions = [_forcing(model, question, via) for question in questions]
    if cut := sum(question.cut for question in questions):
        log.warning(
            f"{cut} of the questions ran past {model.lengths.question} tokens, and were cut."
        )
    written = write(model, questions, decoding, hardware)
    answers = [
        question.declined
        or Answer(
            question=text,
            answer=said,
            paths=paths_of(model, question, walked, said),
            notes=question.notes or ABSENT,
            unmatched=question.unmatched,
            truncated=question.cut,
            unknown_tokens=model.words.unknown in question.ids,
            walks=ABSENT if model.walking else False,
        )
        for text, question, (said, walked) in zip(texts, questions, written, strict=True)
    ]
    for number in questions[0].forced if via else ():
        answers[0].paths[number].forced = True
    if ablate:
        rests = [
            _held_to(model, question, walked).without(number)
            for question, (_, walked) in zip(questions, written, strict=True)
            for number in range(len(walked))
        ]
        others = iter(write(model, rests, decoding, hardware))
        for found in answers:
            for path in found.paths:
                path.without = answer_without(found, next(others)[0])
    return answers


@torch.no_grad()
def write(
    model: Answerer,
    questions: Sequence[EncodedQuestion],
    decoding: Decoding | None,
    hardware: Hardware,
) -> list[Written]:
    """Each question's answer, and the steps from each of its links."""
    longest = min(decoding.max_tokens, model.backbone.longest_input - 2) if decoding else 0

    def compute(batch: Sequence[EncodedQuestion]) -> list[Written]:
        memory, walks = model.encode(batch)
        steps = walks.steps() if walks else [[] for _ in batch]
        if not decoding or all(question.declined for question in batch):
            return [("", walked) for walked in steps]
        written = model.backbone.generate(
            memory,
            longest,
            shortest=min(decoding.min_tokens, longest),
            beams=decoding.beams,
            no_repeat=decoding.no_repeat,
        )
        return list(zip(map(model.words.decode, written), steps, strict=True))

    def size(question: EncodedQuestion) -> int:
        return (len(question.ids) + longest) * (decoding.beams if decoding else 1)

    with hardware.autocast(), evaluating(model):
        if len(questions) < 2:
            return compute(questions) if questions else []
        return map_in_passes(compute, questions, size, _TOKENS_A_PASS, hardware, "Answering")


def paths_of(
    model: Answerer, question: EncodedQuestion, walked: list[list[Step]], said: str
) -> list[WalkedPath]:
    if not walked:
        return []
    graph = model.candidates.graph
    places = model.mentions.places(said, {step.node for steps in walked for step in steps})
    return [
        path_record(graph, link, steps, places)
        for link, steps in zip(question.links, walked, strict=True)
    ]


def _held_to(
    model: Answerer, question: EncodedQuestion, walked: list[list[Step]]
) -> EncodedQuestion:
    """So that taking one path away moves no other. The paper's blend has no one node to hold."""
    if not (model.walk and model.walk.guided):
        return question
    return replace(question, forced={n: [s.node for s in steps] for n, steps in enumerate(walked)})


def _forcing(model: Answerer, question: EncodedQuestion, via: Mapping[str, str]) -> EncodedQuestion:
    if not model.walking:
        raise InputError("--via needs a model that walks; this one was trained with --no-walk.")
    return replace(question, forced=forced_hops(model.candidates.graph, question.links, via))
