"""What may be missing: optional dependencies, and models."""

import importlib
import importlib.util
from types import ModuleType

from whyfor.core.errors import InputError


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra provides, or say how to add it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise _missing(extra) from error


def installed(module: str, extra: str) -> None:
    """The same check, without the time that the import takes."""
    if not importlib.util.find_spec(module):
        raise _missing(extra)


def how_to_download(name: str) -> str:
    unused = " ".join(f'--exclude "*.{suffix}"' for suffix in ("h5", "msgpack", "ot", "onnx"))
    return f"To work offline, first run with a connection: hf download {name} {unused}"


def _missing(extra: str) -> InputError:
    """Naming the extra's own packages works wherever whyfor itself was installed from."""
    from importlib.metadata import requires

    declared = (line.replace("'", '"').partition(";") for line in requires("whyfor") or ())
    packages = " ".join(f'"{name.strip()}"' for name, _, when in declared if f'"{extra}"' in when)
    return InputError(f"This needs the '{extra}' extra. Add it with: pip install {packages}")
