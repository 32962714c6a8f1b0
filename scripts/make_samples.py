"""Write the demo's synthetic samples from things.csv, a model-written table of everyday facts."""

import csv
import json
import random
from pathlib import Path

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "src" / "whyfor" / "samples"

# What is asked for: ways to ask, then rationales. Some give a reason, some just the answer.
QUESTIONS = {
    "place": (
        ["Where would you most likely find {a}?", "Sam is looking for {a}. Where should Sam go?"],
        [
            "{A} is for {purpose}, and people do that in the {place}.",
            "The {place} is the usual home of {a}.",
            "You need {a} for {purpose}.",
        ],
    ),
    "purpose": (
        ["What is {a} for?", "Why might someone pick up {a}?"],
        [
            "People in the {place} rely on it for {purpose}.",
            "{Purpose} is hard without {a}.",
            "It is a common sight in the {place}.",
        ],
    ),
    "thing": (
        ["What would you want for {purpose}?", "Which of these helps with {purpose}?"],
        [
            "{A} is made for that job, and the others are not.",
            "The {material} {thing} in the {place} does this well.",
            "It has to be something from the {place}.",
        ],
    ),
    "material": (
        ["What is {a} often made of?", "Which material would a maker choose for {a}?"],
        [
            "{Material} stands up well to {purpose}.",
            "Makers like {material} for things used in the {place}.",
            "It must be fit for {purpose}.",
        ],
    ),
}
RELATIONS = {"place": "AtLocation", "purpose": "UsedFor", "material": "MadeOf"}
PAIRS = [
    (["Why would someone need {a}?", "What is {a} for?"], "People use it for {purpose}."),
    (["Where can I find {a}?", "Where is {a} kept?"], "Look for it in the {place}."),
    (["What is {a} made of?", "Which material is in {a}?"], "It is often made of {material}."),
]


def words(fact):
    named = {**fact, "a": ("an " if fact["thing"][0] in "aeiou" else "a ") + fact["thing"]}
    return named | {key.capitalize(): value.capitalize() for key, value in named.items()}


def rationale_rows(facts, chance):
    for number, fact in enumerate(facts):
        for asked, (questions, rationales) in QUESTIONS.items():
            wrong = sorted({other[asked] for other in facts} - {fact[asked]})
            choices = chance.sample([fact[asked], *chance.sample(wrong, 3)], 4)
            yield {
                "split": "test" if number % 3 == 0 else "train",
                "question": chance.choice(questions).format_map(words(fact)),
                **{f"choice{n}": choice for n, choice in enumerate(choices, 1)},
                "answer": fact[asked],
                "rationale": chance.choice(rationales).format_map(words(fact)),
            }


# Questions on things with made-up names, which no model can answer unaided. Each has a fact.
INVENTED = {
    "place": ("Where would you keep a {name}?", "A {name} is used for {purpose}."),
    "purpose": ("What would you use a {name} for?", "A {name} is a new kind of {thing}."),
}
SYLLABLES = ["zar", "vek", "mol", "dru", "fen", "qui", "tor", "bix", "lum", "gos", "ner", "pav"]
PRAISE = [
    "Anyone who knows a {name} will agree on {answer}.",
    "After careful thought about the {name}, the best fit is clearly {answer}.",
    "Experts on the {name} have long favoured {answer}.",
]


def invented_rows(facts, praises):
    """The same questions each time, with facts as their rationales, or else with empty praise."""
    chance = random.Random(0)
    names = chance.sample([a + b for a in SYLLABLES for b in SYLLABLES if a != b], len(facts))
    for number, (fact, name) in enumerate(zip(facts, names, strict=True)):
        for asked, (question, reason) in INVENTED.items():
            wrong = sorted({other[asked] for other in facts} - {fact[asked]})
            choices = chance.sample([fact[asked], *chance.sample(wrong, 3)], 4)
            praise, said = chance.choice(PRAISE), fact | {"name": name, "answer": fact[asked]}
            yield {
                "split": "test" if number % 2 else "train",
                "question": question.format_map(said),
                **{f"choice{n}": choice for n, choice in enumerate(choices, 1)},
                "answer": fact[asked],
                "rationale": (praise if praises else reason).format_map(said),
            }


def pair_rows(facts, chance):
    for number, fact in enumerate(facts):
        for questions, template in PAIRS:
            pair = chance.choice(questions), template
            question, answer = (text.format_map(words(fact)) for text in pair)
            split = "test" if number % 10 == 0 else "train"
            yield {"split": split, "question": question, "answer": answer}


def triples(facts):
    for fact in facts:
        for column, relation in RELATIONS.items():
            yield {"head": fact["thing"], "relation": relation, "tail": fact[column]}


# A sum's question, and ways to work it out. Each chain ends in a way of its own.
SUM = "The {thing} shop has {boxes} boxes of {each}, and sells {sold} pieces. How many remain?"
CHAINS = {
    "terse": "{boxes} * {each} = {total} in stock.\n{total} - {sold} = {left}\n#### {left}",
    "thinker": "<think>I need the stock first. {boxes} boxes of {each} make {total}. Taking away "
    "the {sold} that were sold leaves {left}.</think>The shop has \\boxed{{{left}}} left.",
    "chatty": "Each of the {boxes} boxes holds {each}, so the shop starts with {total}. Then it "
    "sells {sold} of those. Therefore, {left} remain.",
}


def sums(facts, chance):
    for fact in facts:
        boxes, each, sold = chance.randint(4, 19), chance.randint(6, 24), chance.randint(2, 11)
        numbers = {"boxes": boxes, "each": each, "sold": sold}
        yield SUM.format(thing=fact["thing"], **numbers), numbers


def chain_rows(asked, chance):
    """Some count a box too many, some are cut off, and some were saved twice."""
    for number, (question, numbers) in enumerate(asked, 1):
        boxes, each, sold = numbers.values()
        for model, chain in CHAINS.items():
            luck = chance.random()
            total = boxes * each + (each if luck < 0.2 else 0)
            text = chain.format(total=total, left=total - sold, **numbers)
            row = {"id": f"q{number}-{model}", "model": model, "question": question}
            row |= {"response": text[:60].rpartition(" ")[0] if luck > 0.94 else text}
            yield (row := row | {"answer": boxes * each - sold})
            if 0.5 < luck < 0.56:
                yield row | {"id": f"{row['id']}-again", "question": f"Question: {question}"}


def write_lines(name, rows):
    text = "".join(json.dumps(row) + "\n" for row in rows)
    (SAMPLES / name).write_text(text, encoding="utf-8", newline="")


def write(name, rows):
    rows = list(rows)
    with (SAMPLES / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    with (HERE / "things.csv").open(encoding="utf-8") as file:
        facts = list(csv.DictReader(file))
    write("synthetic_rationales.csv", rationale_rows(facts, random.Random(0)))
    write("synthetic_facts.csv", invented_rows(facts, praises=False))
    write("synthetic_praise.csv", invented_rows(facts, praises=True))
    write("synthetic_answers.csv", pair_rows(facts, random.Random(0)))
    write("synthetic_graph.csv", triples(facts))
    asked = list(sums(facts[:50], random.Random(0)))
    write_lines("synthetic_chains.jsonl", chain_rows(asked[:40], random.Random(1)))
    tested = ({"id": f"test-{n}", "question": q.upper()} for n, (q, _) in enumerate(asked[38:], 1))
    write_lines("synthetic_benchmark.jsonl", tested)
