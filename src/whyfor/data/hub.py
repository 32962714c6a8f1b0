"""The data files of a Hugging Face data set. No loading script is ever run."""

import json
import os
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from whyfor.core.cache import Entry
from whyfor.core.errors import InputError
from whyfor.core.extras import HubFailure, hub_failure
from whyfor.core.files import note_use, replacing
from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.data.download import listings_folder

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(:[\w.+ -]+){0,2}")


def is_hub_name(text: str) -> bool:
    """`owner/name`, `owner/name:config` or `owner/name:config:split`."""
    return bool(_NAME.fullmatch(text))


def hub_files(name: str, *, refresh: bool = True) -> dict[str, list[Path]]:
    """Local copies, by split. The last ones serve if the hub is out of reach or not `refresh`."""
    listing = listings_folder() / f"{name.replace('/', '--').replace(':', '@')}.json"
    kept = _kept(listing)
    for path in (listing, *(path for paths in kept.values() for path in paths)):
        note_use(path)
    if kept and not refresh:
        return kept
    try:
        files = _download(name, listing.parent)
    except InputError:
        raise
    except Exception as error:  # which HTTP library raises here depends on the hub client's version
        # A network's login page, or a transfer that breaks off, raises errors of any kind.
        broken = HubFailure(f"The download failed: {error!r}.", is_outage=True)
        failure = hub_failure(error, name.partition(":")[0], "data set") or broken
        if kept and failure.is_outage:
            log.mishap("The hub is out of reach: using the copy of %s from last time.", name)
            return kept
        raise InputError(  # a mistyped path looks like a hub name
            f"{name} is no file or folder here, and cannot be downloaded. {failure.reason}"
        ) from error
    with replacing(listing) as draft:
        draft.write_text(json.dumps(files, default=str), encoding="utf-8")
    return files


def _kept(listing: Path) -> dict[str, list[Path]]:
    try:
        files = {s: list(map(Path, paths)) for s, paths in json.loads(listing.read_bytes()).items()}
    except (OSError, ValueError):
        return {}
    return files if all(path.is_file() for paths in files.values() for path in paths) else {}


def _download(name: str, cache: Path) -> dict[str, list[Path]]:
    from huggingface_hub import HfApi

    repo, _, config = name.partition(":")
    api = HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
    info = api.dataset_info(repo, timeout=20)
    names = [each.rfilename for each in info.siblings or ()]
    card = info.card_data.to_dict() if info.card_data else {}
    splits = _files_by_split(repo, config, card.get("configs") or [], names)
    if not card.get("configs"):
        for split, files in splits.items():
            log.info("Files of %s (%s): %s", repo, split, quoted(files, 3))
    place: dict[str, Any] = {
        "repo_type": "dataset",
        "revision": info.sha,
        "cache_dir": cache.resolve(),
    }
    return {
        split: [Path(api.hf_hub_download(repo, file, **place)) for file in files]
        for split, files in splits.items()
    }


def _files_by_split(
    repo: str, config: str, declared: list[dict[str, Any]], names: list[str]
) -> dict[str, list[str]]:
    """Each split's files. They are cached, since `datasets` takes over a second to import."""

    def resolve() -> dict[str, list[str]]:
        from whyfor.data.hub_layout import config_files

        return config_files(repo, config, declared, names)

    asked = [repo, config, declared, names, version("datasets")]
    return Entry.of("hub-layout", 2, asked=asked).value(resolve)
