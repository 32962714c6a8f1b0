"""ConceptNet: where its dump is found, and how it is read."""

import json
import os
import re
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.progress import log, progress
from whyfor.data.text import first_bytes, unpacked
from whyfor.graph.reading import GraphReading
from whyfor.graph.triples import parse_weight

DUMP_NAME = "conceptnet-assertions-5.7.0.csv.gz"
DUMP_URL = f"https://s3.amazonaws.com/conceptnet/downloads/2019/edges/{DUMP_NAME}"
DUMP_SHA256 = "accd65fe94038584295574ddc26e1500c1919c8c4532bf771811cafd0948af7e"
SUBSET_NAME = "conceptnet_en_subset.tsv.gz"

_ASSERTION = re.compile(rb"\t/r/[^\t\n]+\t/c/[^\t\n]+\t[^\t\n]+\t\{")
_BLOCK = 1 << 20


def locate(data_dir: str | os.PathLike[str] | None) -> Path:
    """The file that the name `conceptnet` stands for."""
    if folder := data_dir or os.environ.get("WHYFOR_DATA_DIR"):
        graphs = expanded(folder) / "graph"
        if not graphs.parent.is_dir():
            raise InputError(f"There is no folder {folder}. Check --data-dir or WHYFOR_DATA_DIR.")
        for path in (graphs / DUMP_NAME, graphs / SUBSET_NAME):
            if path.is_file():
                log.info("Reading conceptnet from %s", path)
                return path
        log.info("%s has no %s, so it is downloaded.", graphs, DUMP_NAME)
    from whyfor.data.download import fetch

    advice = "Download it another way, and give the file as the source."
    return fetch(DUMP_URL, DUMP_SHA256, advice=advice)


def is_dump(path: Path) -> bool:
    return bool(_ASSERTION.search(first_bytes(path, 1 << 14)))


def read_dump(path: Path, reading: GraphReading) -> None:
    """Stream the assertions whose two ends are in the build's language."""
    builder, broken, prefix = reading.builder, reading.broken, f"/c/{reading.language}/".encode()
    number = position = 0
    with (
        unpacked(path) as content,
        progress(f"Reading {path.name}", path.stat().st_size) as advance,
    ):
        while lines := content.readlines(_BLOCK):
            for line in lines:
                number += 1
                cells = line.split(b"\t")
                if len(cells) != 5:
                    if line.strip():
                        broken.add(number, f"expected 5 tab-separated columns, found {len(cells)}")
                elif cells[2].startswith(prefix) and cells[3].startswith(prefix):
                    try:
                        builder.add_edge(*_assertion(cells))
                    except (ValueError, AttributeError):
                        broken.add(
                            number, "not an assertion with a relation, terms and a positive weight"
                        )
            reached = os.lseek(content.fileno(), 0, os.SEEK_CUR)  # in the file, packed or not
            advance(reached - position)
            position = reached


def _assertion(cells: list[bytes]) -> tuple[str, str, str, float]:
    # /c/en/test/n/wikt/en_1 is the term `test`, with a sense tag after it.
    head, tail = cells[2].split(b"/", 4)[3], cells[3].split(b"/", 4)[3]
    relation = cells[1].removeprefix(b"/r/")
    if not (head and relation and tail):
        raise ValueError("an empty term")
    weight = parse_weight(json.loads(cells[4].decode()).get("weight"))
    if weight < 0:
        raise ValueError("a denied fact")
    return head.decode(), relation.decode(), tail.decode(), weight
