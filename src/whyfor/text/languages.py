"""How chains in other languages than English announce an answer, and write its number."""

import re

#: The word for "answer", and the verb that may follow it in place of a colon.
_ANSWER_IS = {
    "答案": "(?:应该?|就)?[是为為选]",
    "答": "",
    "故选": "(?=.)",
    "答え": "は",
    "正解": "は",
    "답": "은",
    "respuesta": r" es\b",
    "resposta": " é",
    "réponse": r" est\b",
    "risposta": " è",
    "antwort": r" (?:ist|lautet)\b",
    "antwoord": r" is\b",
    "svaret": r" (?:är|er)\b",
    "odpowiedź": r" to\b",
    "ответ": " [—–]| равен",
    "відповідь": " [—–]",
    "cevap": r"(?= \d)",
    "jawaban": " adalah",
    "đáp án": " là",
    "đáp số": "",
    "jibu": r" ni\b",
    "उत्तर": r" है|(?= \d)",
    "উত্তর": " হল[োও]?",
    "คำตอบ": "คือ",
    "الإجابة": " هي",
    "الجواب": " هو",
}
_FINAL = "(?: finale?| correct[ae]| corret?ta|nya| النهائية)?"
_COLON = r"[ *]*(?:[:：]|(?=\n))"
ANSWER_IS = {
    word: re.compile(f"{word}{_FINAL}(?:{verb or _COLON}|{_COLON})", re.IGNORECASE)
    for word, verb in _ANSWER_IS.items()
}

#: Common words of the languages that write 1.250,5 for 1,250.5, and that English lacks.
_DECIMAL_COMMA_WORDS = re.compile(
    r"\b(?:der|das|ist|und|wie|viele?|sind|el|los|las|es|que|una|cuánt[oa]s|le|les|est|une|des"
    r"|combien|il|di|è|quant[ioae]s?|é|um|uma|het|een|hoeveel|jest|ile|berapa|adalah|[а-я]{2,}"
    r"|kaç|bir|bao|nhiêu|hur|många|hvor|mange|antwort|respuesta|resposta|réponse|risposta)\b",
    re.IGNORECASE,
)
_SEPARATED = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)")
_SWAPPED = str.maketrans({".": "", ",": "."})


def with_decimal_points(statement: str, question: str) -> str:
    """`1.250,5` becomes `1250.5`, if the two are in a language that writes it so."""
    if not _SEPARATED.search(statement):
        return statement
    words = _DECIMAL_COMMA_WORDS.findall(f"{question[:300]} {statement}".lower())
    if len(set(words)) < 2:
        return statement
    return _SEPARATED.sub(_with_decimal_point, statement)


def _with_decimal_point(number: re.Match[str]) -> str:
    return number[0] if number[0].startswith("0.") else number[0].translate(_SWAPPED)
