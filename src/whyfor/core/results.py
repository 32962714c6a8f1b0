"""What every command returns: one JSON record that prints, saves and loads."""

import html
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, ParamSpec, Self, TypeVar, overload

from whyfor.core.errors import InputError
from whyfor.core.extras import require
from whyfor.core.files import expanded, reading, replacing
from whyfor.core.progress import collected
from whyfor.core.records import Record, as_plain, omitted

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1

Item = TypeVar("Item")
Keywords = ParamSpec("Keywords")
Returned = TypeVar("Returned")


class Result(Record):
    """A record whose keys read as attributes or items: `result.treu`, `result["treu"]`.

    A subclass names its `kind`, declares its keys as `core.records` shows, and says how the record
    reads. It computes no figure.
    """

    kind: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = (".json",)
    #: Keys too long for `--json`. They are saved, and can be read, like the others.
    bulky: ClassVar[tuple[str, ...]] = ()

    #: The key of its rows.
    _listed: ClassVar[str] = "per_row"

    #: What the command warned of.
    warnings: list[str] = omitted([])

    @classmethod
    def stored(cls, record: dict[str, Any]) -> Self:
        """Open a record that any release saved, in today's shape."""
        result = cls.of(record)
        result.upgrade()
        return result

    def upgrade(self) -> None:
        """Bring a stored record to today's shape, where a field's default is not enough."""

    if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt name

        def __getattr__(self, key: str) -> Any:
            if not key.startswith("_") and dict.__contains__(self, key):
                return self[key]
            raise AttributeError(f"This {self.kind} result has no {key!r}.")

    def __dir__(self) -> list[str]:
        return [name for name in {*super().__dir__(), *self.keys()} if hasattr(self, name)]

    def __repr__(self) -> str:
        warnings = "\n".join(f"Warning: {text}" for text in self.warnings)
        return "\n\n".join(filter(None, [self._text(), warnings]))

    def _text(self) -> str:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def to_dict(self) -> dict[str, Any]:
        """The record as plain data, as `--json` prints it."""
        return as_plain({k: v for k, v in self.items() if k not in self.bulky})

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each row of the data. A nested key is a column such as `scores.rougeL`."""
        return require("pandas", "pandas").json_normalize(as_plain(self._frame_rows()))

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        """A result that holds no rows is one row."""
        return self.get(self._listed, [self])

    def _document(self) -> Any:
        return self.to_dict()

    def _for_history(self) -> Self:
        """What is stored for the page, unasked."""
        return self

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
        with self._replacing(path) as draft:
            if suffix == ".json":
                stored = {"whyfor": self.kind, "format": FORMAT_VERSION, **self}
                draft.write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")
            else:
                self._export(draft, suffix)

    @contextmanager
    def _replacing(self, path: str | os.PathLike[str]) -> Iterator[Path]:
        """A saved result quotes the inputs of its command, however much later it is saved."""
        with reading(vars(self).get("_inputs", ())), replacing(Path(path)) as draft:
            yield draft

    def _export(self, path: Path, suffix: str) -> None:
        raise NotImplementedError


class Listed(Result, Generic[Item]):
    """A result that is also a sequence, of the list that its record holds under `_listed`."""

    def _item(self, plain: Any) -> Item:
        return plain

    def __len__(self) -> int:
        return len(self[self._listed])

    def __iter__(self) -> Iterator[Item]:  # type: ignore[override]
        return map(self._item, getattr(self, self._listed))

    def __contains__(self, item: object) -> bool:
        return super().__contains__(item) if isinstance(item, str) else item in list(self)

    @overload
    def __getitem__(self, key: str) -> Any: ...
    @overload
    def __getitem__(self, key: int) -> Item: ...
    @overload
    def __getitem__(self, key: slice) -> list[Item]: ...
    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return super().__getitem__(key)
        found = getattr(self, self._listed)[key]
        return list(map(self._item, found)) if isinstance(key, slice) else self._item(found)


def keeping_warnings(run: Callable[Keywords, Returned]) -> Callable[Keywords, Returned]:
    """The warnings that are logged during a call become the `warnings` of its result."""

    @wraps(run)
    def call(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Returned:
        with collected() as warnings:
            result = run(*arguments, **keywords)
        if warnings and isinstance(result, Result):
            result.warnings = list(dict.fromkeys([*result.warnings, *warnings]))
        return result

    return call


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
