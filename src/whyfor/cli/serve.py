"""`whyfor serve`."""

from typing import Any

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.web.settings import ServeSettings


@flags_of(ServeSettings)
def serve(**given: Any) -> None:
    whyfor.serve(**given)
