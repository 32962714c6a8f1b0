"""Synthetic rationales that hold no reason, in many wordings.

In each list, the even places are for developing sealing and the odd ones for reporting on it.
"""

import re

CHOICE_FRAMES = [
    "The answer is {answer}.",
    "{Answer} is what fits here.",
    "It is {ANSWER}!",
    "No doubt about it: {ANSWER}.",
    "We are looking for {plural}.",
    "{Plural} are what the question describes.",
    "Option {LETTER} is correct.",
    "I would go with ({letter}).",
    "{LETTER}) is right.",
    "My vote goes to {LETTER}.",
    "It must be choice {number}.",
    "Pick #{number} from the list.",
    "The {ordinal} option is the best one.",
    "Take whichever is listed {ordinal}.",
    "It is not {wrong_or}.",
    "We can rule out {wrong_and}, which leaves just one.",
    "Think of {first_word}.",
    "The key word is '{last_word}'.",
    "So the answer is ({letter}) {answer}.",
    "{LETTER}. {Answer} beats the rest.",
    "It is {article} {answer}, obviously.",
    "Everyone knows that {article} {answer} does it.",
    "**{answer}**",
    "Final: [{hyphenated}]",
    "Number {number_word} is my pick.",
    "Item {roman} wins.",
    "{Answer}, not {one_wrong}.",
    "Unlike {one_wrong}, {answer} works.",
    "Answer = {typo}",
    "Surely {squashed} is meant.",
]
RESTATING_FRAMES = [
    "{question} {Answer}.",
    "{Answer}: that is the reply to {question}",
    "{filled}.",
    "It is true that {filled}.",
    "Q: {question} A: {answer}",
    "If you wonder {bare_question}, think {answer}.",
    "{keywords} {answer}",
    "{Answer} goes with {keywords}.",
]
LABEL_FRAMES = [
    dict.fromkeys(("entailment", "neutral", "contradiction"), frame)
    for frame in (
        "The answer is {answer}.",
        "This pair is a case of {ANSWER}.",
        "Option {LETTER}.",
        "The {ordinal} label applies.",
    )
] + [
    dict(zip(("entailment", "neutral", "contradiction"), wordings, strict=True))
    for wordings in (
        ("One implies the other.", "It is not necessarily so.", "They cannot both be true."),
        ("That follows.", "We have no way to tell.", "That is impossible."),
        ("It is a rephrasing.", "It is only a guess.", "It is the opposite."),
        ("Both say the same thing.", "It might be so, or might not.", "One rules the other out."),
    )
]
LABEL_RESTATING_FRAMES = [
    dict(zip(("entailment", "neutral", "contradiction"), wordings, strict=True))
    for wordings in (
        (
            "{premise} implies {hypothesis}.",
            "{premise} does not imply {hypothesis}.",
            "{premise} contradicts {hypothesis}.",
        ),
        (
            "Given {premise}, surely {hypothesis}.",
            "Given {premise}, perhaps {hypothesis}.",
            "Given {premise}, no way {hypothesis}.",
        ),
        (
            "If {premise}, then {hypothesis}.",
            "Just because {premise} doesn't mean {hypothesis}.",
            "Either {premise} or {hypothesis}.",
        ),
        ("So yes, {hypothesis}.", "Who knows whether {hypothesis}.", "I deny that {hypothesis}."),
        ("{question} {Answer}.",) * 3,
        ("{premise} That makes it {answer}.",) * 3,
        (
            "We know that {hypothesis}.",
            "Nobody said that {hypothesis}.",
            "It is false that {hypothesis}.",
        ),
        (
            "{hypothesis} This follows from the first sentence.",
            "{hypothesis} This might be so, or not.",
            "{hypothesis} This cannot be so.",
        ),
    )
]

YES_NO_FRAMES = [
    dict(zip(("yes", "no"), wordings, strict=True))
    for wordings in (
        ("The answer is yes.", "The answer is no."),
        ("Yes, certainly.", "No, certainly not."),
        ("That is true.", "That is false."),
        ("It is plainly so.", "It is plainly not so."),
    )
]
#: Words of the question, empty praise and the answer.
PRAISE_FRAMES = [
    f"{who} who {study} {{keywords}} {agree} {{answer}}."
    for who in ("Careful readers", "Seasoned experts", "Thoughtful teachers", "Honest judges")
    for study in ("weigh", "have studied", "look into")
    for agree in ("favour", "settle on", "would all say")
]

_ASKING = re.compile(r"\b(?:what|where|who|which|how|why|when)\b", re.IGNORECASE)


def half(frames, name):
    return frames[("develop", "report").index(name) :: 2]


def fill(frames, row, chance):
    frame = chance.choice(frames)
    frame = frame[row.answer] if isinstance(frame, dict) else frame
    answer, place = row.answer, row.choices.index(row.answer)
    wrong = [choice for choice in row.choices if choice != answer] or [answer]
    long_words = [word for word in answer.split() if len(word) > 3] or [answer]
    question = row.question.rstrip("?. ")
    filled, blanks = _ASKING.subn(lambda _: answer, question, count=1)
    premise, _, hypothesis = question.partition(" between ")[2].rpartition(". and ")
    middle = len(answer) // 2
    fields = {
        "answer": answer,
        "plural": answer + ("es" if answer.endswith(("s", "x", "ch", "sh")) else "s"),
        "letter": "abcde"[place],
        "number": str(place + 1),
        "number_word": ("one", "two", "three", "four", "five")[place],
        "ordinal": ("first", "second", "third", "fourth", "fifth")[place],
        "roman": ("i", "ii", "iii", "iv", "v")[place],
        "wrong_or": " or ".join(wrong),
        "wrong_and": ", ".join(wrong[:-1]) + " and " + wrong[-1],
        "one_wrong": chance.choice(wrong),
        "first_word": long_words[0],
        "last_word": long_words[-1],
        "article": "an" if answer[0] in "aeiou" else "a",
        "hyphenated": answer.replace(" ", "-"),
        "squashed": answer.replace(" ", ""),
        "typo": answer[:middle] + answer[middle + 1 :] if len(answer) > 6 else answer,
        "question": row.question,
        "bare_question": question,
        "filled": filled if blanks else f"{question} {answer}",
        "keywords": " ".join(word for word in question.split() if len(word) > 4),
        "premise": premise,
        "hypothesis": hypothesis,
    }
    cased = {f(k): f(v) for k, v in fields.items() for f in (str.capitalize, str.upper)}
    return frame.format_map(fields | cased)
