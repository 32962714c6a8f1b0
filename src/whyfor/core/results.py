"""What every command returns: one JSON record that prints, saves and loads."""

import copy
import html
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from whyfor.core.errors import InputError
from whyfor.core.files import expanded, replacing

FORMAT_VERSION = 1


class Result:
    """A record whose keys read as attributes or items: `result.treu`, `result["treu"]`.

    A subclass names its `kind` and says how the record reads; it computes no figure.
    """

    kind: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = (".json",)
    #: Keys too long for `--json`. They are saved, and can be read, like the others.
    bulky: ClassVar[tuple[str, ...]] = ()

    def __init__(self, record: dict[str, Any]) -> None:
        self._record = record

    def __getitem__(self, key: str) -> Any:
        return self._record[key]

    def __getattr__(self, key: str) -> Any:
        if not key.startswith("_") and key in self._record:
            return self._record[key]
        raise AttributeError(f"This {self.kind} result has no {key!r}.")

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and key in self._record

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._record]

    def keys(self) -> list[str]:
        return list(self._record)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._record == vars(other)["_record"]

    def __repr__(self) -> str:
        return self._text()

    def _text(self) -> str:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text())}</pre>"

    def to_dict(self) -> dict[str, Any]:
        """The record as plain data, as `--json` prints it."""
        return copy.deepcopy({k: v for k, v in self._record.items() if k not in self.bulky})

    def _document(self) -> Any:
        return self.to_dict()

    @classmethod
    def check_target(cls, path: str | os.PathLike[str]) -> None:
        """Refuse a path that `save` would refuse, before any long work."""
        if Path(path).suffix.lower() not in cls.suffixes or expanded(path).is_dir():
            raise InputError(
                f"Cannot save to {path}: name a file that ends in {', '.join(cls.suffixes)}."
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result in the form that the suffix names. `whyfor.load` opens `.json`."""
        self.check_target(path)
        suffix = Path(path).suffix.lower()
        with replacing(Path(path)) as draft:
            if suffix == ".json":
                stored = {"whyfor": self.kind, "format": FORMAT_VERSION, **self._record}
                draft.write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")
            else:
                self._export(draft, suffix)

    def _export(self, path: Path, suffix: str) -> None:
        raise NotImplementedError


class Listed(Result):
    """A result that is also a sequence, of the list that its record holds under `_listed`."""

    _listed: ClassVar[str]

    def _item(self, plain: dict[str, Any]) -> Any:
        return plain

    def __len__(self) -> int:
        return len(self._record[self._listed])

    def __iter__(self) -> Iterator[Any]:
        return map(self._item, self._record[self._listed])

    def __contains__(self, item: object) -> bool:
        return super().__contains__(item) or any(item == each for each in self)

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return self._record[key]
        found = self._record[self._listed][key]
        return list(map(self._item, found)) if isinstance(key, slice) else self._item(found)


def read_stored(path: Path, newest: int = FORMAT_VERSION) -> tuple[str, dict[str, Any]]:
    """The kind and content of a JSON file that whyfor wrote, with its version checked."""
    try:
        stored = json.loads(path.read_bytes())
        kind, version = str(stored.pop("whyfor")), int(stored.pop("format"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged, or was not saved by whyfor. (A result is saved by --out; what "
            "--json prints cannot be opened.)"
        ) from error
    if version > newest:
        raise InputError(
            f"{path} was saved by a newer whyfor (format {version}; this one reads up to "
            f"{newest}). Upgrade whyfor to open it."
        )
    return kind, stored
