"""The page's forms, made from the commands' settings, and what they say of an error."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from whyfor.core.errors import WhyforError
from whyfor.core.options import FormField
from whyfor.core.settings import Settings, declared
from whyfor.data.settings import ANSWER_FORMATS, BreakdownColumn, RationaleColumns
from whyfor.rationales.audit.settings import CurationOptions
from whyfor.rationales.score.settings import ScoreSettings

_MOST = 10_000_000
_Name = Annotated[str, Field(max_length=2000)]
#: Labels and hints, in the form's order. Any other column flag follows, with its own help.
_COLUMN_WORDS = {
    "question": ("Question", "Several are joined."),
    "context": ("Passage", "The text that the question is about."),
    "choices": ("Choices", "In order. The answer's own column can be one of them."),
    "answer": ("Answer", ""),
    "answer_format": ("Answer format", ""),
    "rationale": ("Rationale", ""),
    "answer_pattern": ("Answer pattern", "A regular expression whose group is a chain's answer."),
    "id": ("Id", ""),
    "group": ("Group", "Rows that share its value stay together in splits."),
    "by": ("Annotator", "The results are broken down by it."),
}
#: By the type of pydantic's error. Each is filled from the error's context.
_FAULTS = {
    "missing": "is needed",
    "extra_forbidden": "is no part of this request",
    "string_too_long": "takes at most {max_length:,} characters",
    "string_too_short": "cannot be empty",
    "too_long": "takes at most {max_length:,} entries",
    "greater_than_equal": "must be {ge:,} or more",
    "less_than_equal": "must be {le:,} or less",
    "literal_error": "is one of {expected}",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "takes a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "takes a number"),
}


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
    """Return the `inputs` as fields for `pydantic.create_model`. Each may be left out."""
    return {
        name: (type(form.start) | None, Field(None, **_limits(form)))
        for name, form in inputs(settings).items()
    }


def _limits(form: FormField) -> dict[str, Any]:
    return {"ge": form.least, "le": form.most} if type(form.start) in (int, float) else {}


@dataclass(frozen=True)
class ColumnField:
    """A column flag on the form."""

    label: str
    hint: str
    #: Whether it takes several columns, in an order.
    several: bool
    #: What it takes in place of a column, each with its meaning.
    values: dict[str, str]
    #: Whether it is typed, and names no column.
    is_text: bool


def column_inputs() -> dict[str, ColumnField]:
    """Return the column flags for the form. A client never names a path, so not `data_dir`."""
    options = declared(RationaleColumns) | declared(BreakdownColumn)
    options["answer_pattern"] = declared(CurationOptions)["answer_pattern"]
    found = {}
    for name in dict.fromkeys([*_COLUMN_WORDS, *options]):
        kind, option, _ = options[name]
        if (is_text := name == "answer_pattern") or option.panel == "Columns":
            usual = name.replace("_", " ").capitalize(), option.help
            values = {value: ANSWER_FORMATS.get(value, "") for value in option.choices}
            several = Sequence[str] in get_args(kind)
            found[name] = ColumnField(*_COLUMN_WORDS.get(name, usual), several, values, is_text)
    return found


def column_fields() -> dict[str, Any]:
    """Return the `column_inputs` as fields for `pydantic.create_model`."""

    def kind(field: ColumnField) -> Any:
        if field.values:
            return Literal[tuple(field.values)]
        return _Name | list[_Name] if field.several else _Name

    return {name: (kind(field) | None, None) for name, field in column_inputs().items()}


def upload_labels() -> dict[str, str]:
    """What an upload's page calls each flag that it has."""
    fields: dict[str, Any] = column_inputs() | inputs(ScoreSettings)
    return {name: field.label for name, field in fields.items()} | {"model": "Model"}


def explained(error: WhyforError, labels: Mapping[str, str]) -> str:
    """An error that names its option points to that field, in place of its advice on flags."""
    if error.option is None:
        return str(error)
    label = labels.get(error.option)
    return f"{error.fact} Set it under “{label}”." if label else error.fact


def fault(error: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    """One of pydantic's errors, as a sentence."""
    names = [part for part in error["loc"][1:] if isinstance(part, str) and part.isidentifier()]
    if error["type"] == "json_invalid" or not names:
        return "The request is not the JSON object that this route takes."
    if error["type"] == "value_error":  # one of our own sentences
        return str(error["ctx"]["error"])
    name = next((each for each in names if each in labels), names[-1])
    label = labels.get(name) or name[:40].replace("_", " ").capitalize()
    wanted = _FAULTS.get(error["type"], "cannot take that value")
    return f"“{label}” {wanted.format_map(error.get('ctx', {}))}."
