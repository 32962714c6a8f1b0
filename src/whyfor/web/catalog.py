"""The models and data that the page may use. A client picks them by id, and never names a path."""

import os
import pathlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request

from whyfor.answers.folders import MANIFEST, read_manifest
from whyfor.answers.writing.writer import Writer
from whyfor.core import history
from whyfor.core.cache import fingerprint
from whyfor.core.options import PathName
from whyfor.data.named import SETS
from whyfor.graph.store import is_graph
from whyfor.models.chat.server import ServerGenerator
from whyfor.models.training.recording import place
from whyfor.web.asking import wait_out_of_turn
from whyfor.web.settings import ServeSettings, Several

_USUAL_BACKBONES = ("flan-t5-base", "flan-t5-large", "t5-small", "bart-base")


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    #: What the library is called with.
    value: Any


class Catalog:
    """What `serve` was given, and what earlier commands have used."""

    def __init__(self, settings: ServeSettings) -> None:
        self._models, self._data, self._backbones = (
            list(map(place, _each(many)))
            for many in (settings.model, settings.data, settings.backbone)
        )
        self.device, self.data_dir = settings.device, settings.data_dir and place(settings.data_dir)
        for folder in self._models:
            if not is_graph(folder):
                read_manifest(pathlib.Path(folder))
        #: Each loads its models when it is first asked. The first tells plain facts.
        self.given_writers = [
            Writer(name, settings, self.device, max_tokens=settings.max_tokens)
            for name in (None, *_each(settings.writer))
        ]
        for writer in self.given_writers:
            if isinstance(writer.generator, ServerGenerator):
                wait_out_of_turn(writer.generator)

    def models(self) -> dict[str, CatalogEntry]:
        used = (model for run in history.entries() for model in run.models)
        folders = dict.fromkeys([*self._models, *used])
        return _by_id((f, f) for f in folders if pathlib.Path(f, MANIFEST).is_file())

    def askable(self) -> dict[str, CatalogEntry]:
        """The trained models, and the bare graphs that `serve` was given."""
        return _by_id((f, f) for f in self._models if is_graph(f)) | self.models()

    def writers(self) -> dict[str, CatalogEntry]:
        return {
            fingerprint([writer.name, number])[:12]: CatalogEntry(writer.name, writer)
            for number, writer in enumerate(self.given_writers)
            if writer.name
        }

    def backbones(self) -> dict[str, CatalogEntry]:
        return _by_id((name, name) for name in self._backbones or _USUAL_BACKBONES)

    def pairs(self) -> dict[str, CatalogEntry]:
        """Each value holds `evaluate`'s keywords."""
        found = {data: {"data": data, "data_dir": self.data_dir} for data in self._data}
        used: dict[str, Any] = {}
        for run in history.entries():
            if run.models and (origin := run.origin):
                keywords = {"data": origin.data, "data_dir": origin.data_dir or self.data_dir}
                used.setdefault(origin.data, keywords | origin.columns)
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
