"""The rest of such a job's pickle names classes that have moved, so it is refused while loading."""

from typing import NoReturn

from whyfor.core.errors import WhyforError
from whyfor.core.work import SUBMIT_AGAIN


def __getattr__(name: str) -> NoReturn:
    raise WhyforError(SUBMIT_AGAIN) if name == "attempt_as_job" else AttributeError(name)
