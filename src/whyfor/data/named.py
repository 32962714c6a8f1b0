"""The data sets that have a name: from a data folder, or downloaded once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.data import publishers
from whyfor.data.download import fetch
from whyfor.data.files import Tables, file_tables
from whyfor.data.hub import hub_files
from whyfor.data.publishers import Locate, Rows
from whyfor.data.split_names import files_by_split
from whyfor.data.tables import Table

Loader = Callable[[Locate], Rows]

#: REVELIO's Table 3: the training, validation and test rows that it took of ELI5.
ELI5_ROWS = (5000, 100, 1000)
#: What a loader raises on files that parse, but are not the publishers'.
_MISFITS = (KeyError, TypeError, AttributeError, IndexError)


@dataclass(frozen=True)
class NamedSet:
    kind: str  # "rationales" or "lfqa", which is also its folder's parent
    folder: str
    #: By the file that marks each layout. The first is the one that is downloaded.
    layouts: dict[str, Loader] = field(default_factory=dict)
    published_rows: tuple[int, ...] = ()  # by split; checks the downloads with no checksum
    hub: str = ""
    #: By split, the most rows that are drawn unless a flag says otherwise.
    usual_rows: dict[str, int] = field(default_factory=dict)


def _cose(version: str) -> NamedSet:
    layouts: dict[str, Loader] = {
        f"cose_train_{version}_processed.jsonl": partial(publishers.cose, version)
    }
    return NamedSet("rationales", f"cose_{version}", layouts)


SETS = {
    "cose-v1.0": _cose("v1.0"),
    "cose-v1.11": _cose("v1.11"),
    "ecqa": NamedSet(
        "rationales",
        "ecqa",
        {"ecqa.jsonl": publishers.ecqa, "parquet/train.parquet": publishers.ecqa_parquet},
        (7_598, 1_090, 2_194),
    ),
    "esnli": NamedSet(
        "rationales",
        "esnli",
        {"esnli_train_1.csv": publishers.esnli, "esnli_valid.json": publishers.esnli_json},
    ),
    "comve": NamedSet(
        "rationales", "comve", {"Training  Data/subtaskA_data_all.csv": publishers.comve}
    ),
    "eli5": NamedSet(
        "lfqa",
        "eli5",
        hub="sentence-transformers/eli5:pair",
        usual_rows={"train": ELI5_ROWS[0], "test": ELI5_ROWS[2]},
    ),
    "aquamuse": NamedSet("lfqa", "aquamuse", hub="google-research-datasets/aquamuse:abstractive"),
}


def usual_rows(name: str | None, split: str, available: int, for_more: str) -> int | None:
    """How many rows to draw when no flag says: `None` for all. `for_more` ends the note."""
    most = SETS[name].usual_rows.get(split) if name else None
    if most is None or available <= most:
        return None
    log.info(
        f"Drawing {most:,} of {name}'s {available:,} {split} rows, as many as the REVELIO paper "
        f"took. For more, give {for_more}."
    )
    return most


def open_named(name: str, data_dir: Path | None) -> Tables:
    spec = SETS[name]
    if data_dir is None:
        return file_tables(hub_files(spec.hub, refresh=False)) if spec.hub else _downloaded(name)
    root = expanded(data_dir)
    for folder in (root / spec.kind / spec.folder, root / spec.folder, root):
        if tables := open_publishers_folder(name, folder):
            return tables
        if folder.is_dir() and folder.name == spec.folder:
            splits = files_by_split((path.name for path in folder.iterdir()), str(folder))
            return file_tables({s: [folder / n for n in names] for s, names in splits.items()})
    raise InputError(
        f"{name} is not in {data_dir}: there is no folder {spec.kind}/{spec.folder}. Correct "
        "--data-dir (or WHYFOR_DATA_DIR), or leave it out to download the set."
    )


def open_publishers_folder(name: str, folder: Path) -> Tables:
    """The set's tables, or none if the folder is not laid out as that set."""
    for marker, load in SETS[name].layouts.items():
        if (folder / marker).is_file():
            try:
                return _tables(name, load(folder.joinpath))
            except _MISFITS as error:
                raise InputError(
                    f"The files in {folder} are not {name}'s as published, or do not belong "
                    f"together ({error!r}). Copy them again."
                ) from error
    return []


@cache
def addresses() -> dict[str, tuple[str, str | None]]:
    """Each file's address and checksum, by its path in a data folder."""
    lines = Path(__file__).with_name("named_files.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {path: (url, sha256[0] if sha256 else None) for path, url, *sha256 in rows}


def _downloaded(name: str) -> Tables:
    spec, unchecked = SETS[name], []
    advice = f"If you have {name}'s files, name their folder with --data-dir."

    def locate(file: str) -> Path:
        url, sha256 = addresses()[f"{spec.folder}/{file}"]
        path = fetch(url, sha256, advice=advice)
        if sha256 is None:
            unchecked.append(path)
        return path

    try:
        splits = next(iter(spec.layouts.values()))(locate)
        counts = tuple(map(len, splits.values()))
        if spec.published_rows not in ((), counts):
            raise InputError(f"{counts} rows, not {spec.published_rows}")
    except (InputError, *_MISFITS) as error:
        for path in unchecked:
            path.unlink()
        raise WhyforError(
            f"The download of {name} is not as published ({error}), so it was not kept. {advice}"
        ) from error
    return _tables(name, splits)


def _tables(name: str, splits: Rows) -> Tables:
    def table(split: str) -> Table:
        rows = splits[split]
        return Table(f"{name} ({split})", list(rows[0]), lambda _: enumerate(rows, 1))

    return [(split, table(split)) for split in splits]
