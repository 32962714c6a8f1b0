"""JSON records whose keys are declared, and read as typed attributes.

    class Sizes(Record):
        train: int
        test: int = ABSENT  # a key that only some records have

    sizes = Sizes(train=80, test=20 if tested else ABSENT)

Keys keep the order of the keywords. A key that no field declares is kept, and reads as an item.
"""

import inspect
from collections.abc import Callable, Mapping
from types import UnionType
from typing import Any, ClassVar, Self, dataclass_transform, get_args, get_origin

#: As a default, it marks a key that may be missing. As a value, it leaves the key out.
ABSENT: Any = object()

Typer = Callable[[Any], Any]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Fields:
    """Each annotation of a subclass becomes an attribute that reads and writes its key.

    Subclass it directly only for fields that a `Record` and a `Result` share.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, hint in inspect.get_annotations(cls).items():
            if get_origin(hint) is ClassVar:
                continue
            if hasattr(dict, name):
                raise TypeError(f"{cls.__name__}.{name} would hide a method of dict.")
            setattr(cls, name, _Field(name, hint))


class Record(Fields, dict[str, Any]):
    """A part of a result. It is a dict, so `estimate.low` and `estimate["low"]` both work."""

    def __init__(self, plain: Any = (), /, **fields: Any) -> None:
        dict.__init__(self, plain, **present(fields))

    @classmethod
    def of(cls, plain: Mapping[str, Any]) -> Self:
        """From plain data, such as a stored file's. Nothing is checked."""
        record = cls.__new__(cls)
        record.update(plain)
        return record

    @property
    def _record(self) -> dict[str, Any]:
        return self


def present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not ABSENT}


def as_plain(value: Any) -> Any:
    """A copy made of built-in types alone, which YAML and the like insist on."""
    if isinstance(value, dict):
        return {key: as_plain(each) for key, each in value.items()}
    return list(map(as_plain, value)) if isinstance(value, list) else value


class _Field:
    """Plain data is given its declared type when first read, so opening a file costs nothing."""

    def __init__(self, name: str, hint: Any) -> None:
        self.name, self.typed = name, _typer(hint)

    def __get__(self, owner: Any, _: type | None = None) -> Any:
        if owner is None:
            return self
        record = owner._record
        if self.name not in record:
            raise AttributeError(f"This {type(owner).__name__} has no {self.name!r}.")
        if self.typed:
            record[self.name] = self.typed(record[self.name])
        return record[self.name]

    def __set__(self, owner: Any, value: Any) -> None:
        owner._record[self.name] = value


def _typer(hint: Any) -> Typer | None:
    """What turns the plain dicts in a value into the records that `hint` names, if it names any."""
    if isinstance(hint, UnionType):
        return next(filter(None, map(_typer, get_args(hint))), None)
    if (container := get_origin(hint)) in (list, dict):
        inner = _typer(get_args(hint)[-1])
        return inner and _each(inner, container)
    if isinstance(hint, type) and issubclass(hint, Record):
        return lambda value: hint.of(value) if _is_other_dict(value, hint) else value
    return None


def _is_other_dict(value: Any, wanted: type) -> bool:
    return isinstance(value, dict) and not isinstance(value, wanted)


def _each(typed: Typer, container: type) -> Typer:
    def in_dict(value: Any) -> Any:
        if isinstance(value, dict):
            for key, each in value.items():
                value[key] = typed(each)
        return value

    def in_list(value: Any) -> Any:
        # The ends tell whether it was done, so `per_row[i]` in a loop does not read every row.
        ends = value[:1] + value[-1:] if isinstance(value, list) else []
        if not all(isinstance(end, Record) and typed(end) is end for end in ends):
            value[:] = map(typed, value)
        return value

    return in_dict if container is dict else in_list
