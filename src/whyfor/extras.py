"""Optional dependencies."""

import importlib
from types import ModuleType

from whyfor.errors import InputError


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra provides, or say how to add it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the '{extra}' extra. In the whyfor folder, run: pip install \".[{extra}]\""
        ) from error
