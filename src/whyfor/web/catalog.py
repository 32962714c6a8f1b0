"""The models and data that the page may use. A client picks them by id, and never names a path."""

import os
import pathlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request

from whyfor.answers.folders import MANIFEST, read_manifest
from whyfor.answers.writing.settings import WriterOptions
from whyfor.answers.writing.writer import Writer
from whyfor.core import history
from whyfor.core.cache import fingerprint
from whyfor.core.options import PathName
from whyfor.data.named import SETS
from whyfor.graph.store import is_graph
from whyfor.models.chat.server import ServerGenerator
from whyfor.models.training.recording import place
from whyfor.web.questions import wait_out_of_turn
from whyfor.web.settings import Several

_USUAL_BACKBONES = ("flan-t5-base", "flan-t5-large", "t5-small", "bart-base")


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    #: What the library is called with.
    value: Any


@dataclass(frozen=True)
class Catalog:
    """What `serve` was given, and what earlier commands have used."""

    given_models: list[str]
    given_data: list[str]
    given_backbones: list[str]
    device: str
    data_dir: str | None
    #: Each loads its models when it is first asked. The first is no chat model, but plain facts.
    given_writers: list[Writer]

    @classmethod
    def of(
        cls,
        models: Several = (),
        data: Several = (),
        backbones: Several = (),
        device: str = "auto",
        data_dir: PathName | None = None,
        writers: Several = (),
        writing: WriterOptions | None = None,
        max_tokens: int | None = None,
    ) -> "Catalog":
        folders, sets, names = (list(map(place, _each(many))) for many in (models, data, backbones))
        for folder in folders:
            if not is_graph(folder):
                read_manifest(pathlib.Path(folder))
        opened = [
            Writer(name, writing or WriterOptions(), device, max_tokens=max_tokens)
            for name in (None, *_each(writers))
        ]
        for writer in opened:
            if isinstance(writer.generator, ServerGenerator):
                wait_out_of_turn(writer.generator)
        return cls(folders, sets, names, device, place(data_dir) if data_dir else None, opened)

    def models(self) -> dict[str, CatalogEntry]:
        used = (model for about in history.entries() for model in about["models"])
        folders = dict.fromkeys([*self.given_models, *used])
        return _by_id((f, f) for f in folders if pathlib.Path(f, MANIFEST).is_file())

    def askable(self) -> dict[str, CatalogEntry]:
        """The trained models, and the bare graphs that `serve` was given."""
        return _by_id((f, f) for f in self.given_models if is_graph(f)) | self.models()

    def writers(self) -> dict[str, CatalogEntry]:
        return {
            fingerprint([writer.name, number])[:12]: CatalogEntry(writer.name, writer)
            for number, writer in enumerate(self.given_writers)
            if writer.name
        }

    def backbones(self) -> dict[str, CatalogEntry]:
        return _by_id((name, name) for name in self.given_backbones or _USUAL_BACKBONES)

    def pairs(self) -> dict[str, CatalogEntry]:
        """Each value holds `evaluate`'s keywords."""
        found = {data: {"data": data, "data_dir": self.data_dir} for data in self.given_data}
        used: dict[str, Any] = {}
        for about in history.entries():
            if about["models"] and (origin := about["origin"]):
                keywords = {"data": origin["data"], "data_dir": origin["data_dir"] or self.data_dir}
                used.setdefault(origin["data"], keywords | origin["columns"])
        found |= used  # `serve` has no column flags, so a given file takes those of its last run
        for name in (name for name, spec in SETS.items() if spec.kind == "lfqa"):
            found.setdefault(name, {"data": name, "data_dir": self.data_dir})
        return _by_id(found.items())


def _each(many: Several) -> list[PathName]:
    return [many] if isinstance(many, str | os.PathLike) else list(many)


def _by_id(places: Iterable[tuple[str, Any]]) -> dict[str, CatalogEntry]:
    """Each goes by the last part of its path, or by all of it where two end alike."""
    values = dict(places)
    short = {where: pathlib.Path(where).name for where in values}
    counts = Counter(short.values())
    return {
        fingerprint(where)[:12]: CatalogEntry(
            short[where] if counts[short[where]] == 1 else where, value
        )
        for where, value in values.items()
    }


def listed(entries: dict[str, CatalogEntry]) -> list[dict[str, str]]:
    return [{"id": id, "name": entry.name} for id, entry in entries.items()]


def _catalog(request: Request) -> Catalog:
    return request.app.state.catalog


ServedCatalog = Annotated[Catalog, Depends(_catalog)]
