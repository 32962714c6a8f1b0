"""Synthetic rated rows. A rater dislikes the word "maybe", and `reward` mostly knows it."""

import random

from tiny import FILLER, FRUITS


def rated_rows(count, seed=0):
    """Two rows ask each question."""
    chance, rows = random.Random(seed), []
    for number in range(count):
        if number % 2 == 0:
            choices = chance.sample(FRUITS, 3)
            question = f"which is {' '.join(chance.sample(FILLER, 4))} on day {seed}x{number}"
        good = chance.random() < 0.5
        said = " ".join(chance.sample([*FILLER, "salt", "ice", "ocean", "road"], 6))
        rows.append(
            {
                "id": f"r{seed}-{number}",
                "question": question,
                "choices": choices,
                "answer": choices[0],
                "rationale": f"Winter water is {'truly' if good else 'maybe'} {said}.",
                "stars": chance.choice((4, 5) if good else (1, 2, 3)),
                "reward": round(3 * good + chance.gauss(0, 1), 3),
            }
        )
    return rows


def tiny_models(tiny):
    names = {"nearness": "roberta", "entailment": "nli", "fluency": "gpt2"}
    return {f"{signal}_model": tiny(family) for signal, family in names.items()}
