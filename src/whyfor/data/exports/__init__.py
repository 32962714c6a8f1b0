"""Other tools' exports and published layouts. Each is known by its own marks, and has a `read`."""

from dataclasses import replace

from whyfor.data.exports import (
    argilla,
    batch_api,
    label_studio,
    lm_eval,
    prodigy,
    published,
)
from whyfor.data.tables import Table

_FORMATS = (label_studio, lm_eval, argilla, prodigy, batch_api, published)


def as_exported(table: Table) -> Table:
    """The table as its format means it, or else as it is."""
    export = next(filter(None, (each.read(table) for each in _FORMATS)), None)
    return replace(export, is_as_saved=False) if export else table
