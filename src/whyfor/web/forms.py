"""The page's forms, made from the commands' settings."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from whyfor.core.options import FormField
from whyfor.core.settings import Settings, declared
from whyfor.data.settings import BreakdownColumn, RationaleColumns

_MOST = 10_000_000
_Name = Annotated[str, Field(max_length=2000)]


def inputs(settings: type[Settings]) -> dict[str, FormField]:
    """The options that ask to be on the form, with their limits. Switches come last."""
    found = {
        name: replace(
            form, least=option.least if form.least is None else form.least, most=form.most or _MOST
        )
        for name, (_, option, _) in declared(settings).items()
        if (form := option.form)
    }
    return dict(sorted(found.items(), key=lambda pair: isinstance(pair[1].start, bool)))


def request_fields(settings: type[Settings]) -> dict[str, Any]:
    """The same, for `pydantic.create_model`. One that is left out takes its default."""
    return {
        name: (type(form.start) | None, Field(None, **_limits(form)))
        for name, form in inputs(settings).items()
    }


def _limits(form: FormField) -> dict[str, Any]:
    return {"ge": form.least, "le": form.most} if type(form.start) in (int, float) else {}


def column_fields() -> dict[str, Any]:
    """Not `data_dir`: a client never names a path."""
    options = declared(RationaleColumns) | declared(BreakdownColumn)
    kinds: dict[str, Any] = {
        name: Literal[tuple(option.suggestions)] if option.suggestions else _Name
        for name, (_, option, _) in options.items()
        if option.panel == "Columns"
    }
    return {name: (kind | None, None) for name, kind in (kinds | {"choices": list[_Name]}).items()}
