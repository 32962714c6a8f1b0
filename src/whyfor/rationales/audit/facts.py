"""What is kept of each row once it has been read: enough to judge it beside all the others."""

import hashlib

import msgspec


class RowFacts(msgspec.Struct, eq=False, array_like=True, gc=False):
    #: Its line or row in its file.
    number: int
    split: str
    #: Why it could not be read. Such a row has no other facts.
    problem: str = ""
    id: str = ""
    by: str = ""
    question: str = ""
    #: The passage that the question is about, and a digest of its picture.
    context: str = ""
    image: str = ""
    choices: tuple[str, ...] = ()
    answer: str = ""
    #: Its gold answer's class, or "" if it has no gold answer.
    label: str = ""
    #: The findings that the row shows by itself.
    kinds: tuple[str, ...] = ()
    is_chain: bool = False
    #: Whether it states an answer outright, as in "the answer is".
    concludes: bool = False
    shows_work: bool = False
    #: "" if it ends on the gold answer; else `wrong_conclusion`, or why it is unchecked.
    check: str = ""
    #: The answer that it ends on, in its own words.
    stated: str = ""
    #: A digest of its words, or 0 for none.
    wording: int = 0
    #: What `copies` compares: its rationale if that is short, and else a MinHash signature of it.
    short_text: str = ""
    signature: bytes = b""
    #: A digest of all that a row and its copies have in common.
    block: int = 0
    #: Among all the rows of the source, from 0; and its table's place among them.
    position: int = 0
    shard: int = 0

    @property
    def asked(self) -> str:
        return f"{self.context}\n{self.question}" if self.context else self.question


#: Reads a batch from its line of JSON, in which form it travels and is cached.
unpacked = msgspec.json.Decoder(list[RowFacts]).decode


def packed(rows: list[RowFacts]) -> bytes:
    return msgspec.json.encode(rows) + b"\n"


def digest(text: bytes) -> int:
    """Unlike `hash`, this is the same in every process."""
    return int.from_bytes(hashlib.sha1(text).digest()[:7]) if text else 0
