"""`whyfor serve`."""

from typing import Any

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.web.settings import ServeSettings


@flags_of(ServeSettings)
def serve(**given: Any) -> None:
    """Start the web page: ask, read runs, review rationales and judge answers."""
    whyfor.serve(**given)
