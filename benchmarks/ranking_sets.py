"""Sound rationales from several sets, each beside spoiled ones, for fitting and testing `select`.

A row's `kind` is `sound`, `poor` (people rejected it, or wrote it to confuse), or one of the
synthetic faults in `SPOILERS`.
"""

import csv
import gzip
import json
import random
import re
from pathlib import Path

#: Synthetic: confident words that give no reason. The shipped `empty_talk.txt` shares none of them.
PRAISE = [
    "Looking at {topic}, {answer} is plainly the sensible pick.",
    "{answer} fits {topic} better than anything else on the list.",
    "After weighing {topic} with care, I am confident that it is {answer}.",
    "Anyone who thinks about {topic} for a moment will land on {answer}.",
    "The wording about {topic} points straight to {answer}, and the rest fall short.",
    "This one concerns {topic}. The strongest candidate by far is {answer}.",
    "It stands to reason that {topic} goes with {answer}. Experts would agree.",
    "Given {topic}, the only logical conclusion is {answer}.",
    "{question} Well, {answer} is a perfect match, as is widely known.",
    "We are asked about {topic}. A thorough analysis confirms {answer} beyond any doubt.",
    "{answer}, because that is simply how {topic} works.",
    "With {topic} in mind, {answer} feels natural and the alternatives seem odd.",
    "Step by step: consider {topic}, compare the possibilities, and {answer} wins.",
    "Great question! Regarding {topic}, {answer} is an excellent and accurate response.",
    "Basic knowledge of {topic} makes it obvious. It has to be {answer}.",
    "The clue is {topic}, which strongly suggests {answer} over the others.",
    "{answer} is the most reasonable, plausible and convincing one where {topic} is concerned.",
    "I checked {topic} twice and everything supports {answer}.",
    "This word is the most relevant one.",
    "It is the only one that makes any sense here.",
    "All the other options are unrelated, so this must be true.",
    "My instinct says so, and the evidence is overwhelming.",
]
BARE = [
    "The answer is {answer}.",
    "{answer}",
    "It is {answer}, obviously.",
    "{question} {answer}.",
    "{topic} {answer}",
    "Think of {answer}.",
]


def rows_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return json.load(file) if ".json." in path.name else list(map(json.loads, file))


def _row(question, choices, answer, rationale, kind="sound"):
    asked = {"question": question, "choices": choices, "answer": answer}
    return asked | {"rationale": rationale, "kind": kind}


def _rated(row, question, choices, answer):
    kind = "sound" if row["raters_accepting"] == 3 else "poor"
    return _row(question, choices, answer, row["rationale"], kind) | {
        "accepting": row["raters_accepting"] / 3
    }


def commonsense_qa(folder, split):
    for row in rows_of(folder / f"rated/cqa/{split}.jsonl.gz"):
        yield _rated(row, row["question"], row["choices"], row["answer"])


def snli(folder, split):
    for row in rows_of(folder / f"rated/snli/{split}.jsonl.gz"):
        asked = f"what is the relation between {row['premise']} and {row['hypothesis']}?"
        yield _rated(row, asked, ["entailment", "neutral", "contradiction"], row["label"])


def ecqa(folder, split):
    for row in rows_of(folder / f"rationales/cqa_three_sources/{split}.jsonl.gz"):
        yield _row(row["question"], row["choices"], row["answer"], row["ecqa"])


def comve(folder, split):
    with (folder / f"rationales/comve/{split}.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            absurd = row["Incorrect Statement"]
            asked = "Which statement is against common sense?"
            choices = sorted((row["Correct Statement"], absurd))
            yield _row(asked, choices, absurd, row["Right Reason1"])
            yield _row(asked, choices, absurd, row["Confusing Reason1"], "poor")


def strategy_qa(folder, split):
    for row in rows_of(folder / f"facts/strategyqa/{split}.jsonl.gz"):
        yield _row(row["question"], ["yes", "no"], row["answer"], " ".join(row["facts"]))


def single_facts(folder, split):
    """One of a StrategyQA question's facts, which often shares few words with it."""
    for row in rows_of(folder / f"facts/strategyqa/{split}.jsonl.gz")[::-1]:
        yield _row(row["question"], ["yes", "no"], row["answer"], row["facts"][-1])


def gsm8k(folder, split):
    for row in rows_of(folder / f"chains/gsm8k_{split}.jsonl.gz"):
        yield _row(row["question"], [], row["answer"].rpartition("#### ")[2], row["answer"])


def mmlu_pro(folder, split):
    rows = rows_of(folder / "chains/mmlu_pro_llama.jsonl.gz")[split == "test" :: 2]
    for row in (row for row in rows if row["pred"] == row["answer"]):
        answer = row["options"][row["answer_index"]]
        yield _row(row["question"], row["options"], answer, row["generated_text"].strip())


def open_book_qa(folder, split):
    """Its `vacuous` texts are synthetic, and not ours. Nothing is fitted on this set."""
    for number, row in enumerate(rows_of(folder / f"facts/openbookqa/{split}.jsonl.gz")):
        texts = {each["label"]: each["text"] for each in row["question"]["choices"]}
        column, kind = ("vacuous", "praise") if number % 2 else ("fact1", "sound")
        asked = row["question"]["stem"], list(texts.values()), texts[row["answerKey"]]
        yield _row(*asked, row[column], kind)


#: Each set that the weights are fitted on, and how many of its rows are taken.
SETS = {
    commonsense_qa: 4955,
    snli: 1500,
    ecqa: 300,
    comve: 800,
    strategy_qa: 300,
    single_facts: 300,
    gsm8k: 120,
    mmlu_pro: 120,
}


def _filled(frames, row, chance):
    words = [word.strip("?.,") for word in row["question"].split() if len(word) > 4] or ["this"]
    places = sorted(chance.sample(range(len(words)), min(len(words), chance.randint(1, 4))))
    topic = chance.choice([" ", " and ", ", "]).join(words[place] for place in places)
    return chance.choice(frames).format(topic=topic, **row)


def _for_a_wrong_choice(row, chance):
    """The same words, with the answer and a wrong choice in each other's places."""
    answer, text = row["answer"].lower(), row["rationale"]
    wrong = [choice for choice in row["choices"] if choice.lower() != answer]
    if len(wrong) < 3 or answer not in text.lower():
        return None
    rival = chance.choice(wrong)
    other = {answer: rival, rival.lower(): row["answer"]}
    either = "|".join(map(re.escape, sorted(other, key=len, reverse=True)))
    return re.sub(rf"\b(?:{either})", lambda found: other[found[0].lower()], text, flags=re.I)


SPOILERS = {
    "swapped": lambda row, other, chance: other["rationale"],
    "praise": lambda row, other, chance: _filled(PRAISE, row, chance),
    "bare": lambda row, other, chance: _filled(BARE, row, chance),
    "wrong_choice": lambda row, other, chance: _for_a_wrong_choice(row, chance),
}


def with_spoiled(read, folder, split, count, each=100):
    """The first `count` rows of a set, and up to `each` more of every synthetic fault."""
    rows, chance = list(read(Path(folder), split))[:count], random.Random(0)
    sound = [row for row in rows if row["kind"] == "sound"]
    for kind, spoil in SPOILERS.items():
        for place in chance.sample(range(len(sound)), min(each, len(sound))):
            own = sound[place]
            if text := spoil(own, sound[place - len(sound) // 2], chance):
                rows.append(_row(own["question"], own["choices"], own["answer"], text, kind))
    return [{key: cell for key, cell in row.items() if cell != []} for row in rows]
