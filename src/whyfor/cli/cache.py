"""`whyfor cache`."""

from typing import Any

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, show
from whyfor.housekeeping.settings import CacheSettings


@flags_of(CacheSettings)
def cache(as_json: AsJson = False, **given: Any) -> None:
    show(whyfor.cache(**given), as_json)
