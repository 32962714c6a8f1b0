"""The data files of a Hugging Face data set. No loading script is ever run."""

import fnmatch
import json
import os
import re
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import note_use, replacing
from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.data.download import listings_folder
from whyfor.data.split_names import files_by_split, is_data_file, split_named

_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?")


def is_hub_name(text: str) -> bool:
    """`owner/name`, or `owner/name:config`."""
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
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise InputError(
                f"{name} is neither a file or folder here nor a hub data set open to you. "
                "Check its spelling; for a private or gated set, run `hf auth login`."
            ) from error
        if kept:
            log.warning("The hub is out of reach: using the copy of %s from last time.", name)
            return kept
        raise InputError(  # a mistyped path looks like a hub name
            f"{name} is no file or folder here, and cannot be downloaded from the hub "
            f"({type(error).__name__}). Check the name and your connection."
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
    names = [each.rfilename for each in info.siblings or () if is_data_file(each.rfilename)]
    if not names:
        raise InputError(
            f"{repo} has no data files that whyfor reads, and whyfor runs no loading script. "
            "Save its rows as CSV, JSON Lines or Parquet, and give that file."
        )
    card = info.card_data.to_dict() if info.card_data else {}
    splits = _config_files(repo, config, card.get("configs") or [], names)
    place: dict[str, Any] = {
        "repo_type": "dataset",
        "revision": info.sha,
        "cache_dir": cache.resolve(),
    }
    return {
        split: [Path(api.hf_hub_download(repo, file, **place)) for file in files]
        for split, files in splits.items()
    }


def _config_files(
    repo: str, wanted: str, declared: list[dict[str, Any]], names: list[str]
) -> dict[str, list[str]]:
    """One config's files by split: as the data set's card declares, else by folder and name."""
    configs = {str(each.get("config_name", "default")): each for each in declared}
    folders = {name.partition("/")[0] for name in names if "/" in name}
    if not configs and (wanted or all("/" in name for name in names)):
        configs = {f: {"data_dir": f} for f in sorted(folders) if not split_named(f)}
    if not configs and not wanted:
        return files_by_split(names, repo)
    defaults = [key for key, each in configs.items() if each.get("default") or key == "default"]
    chosen = wanted or next(iter(defaults or (configs if len(configs) == 1 else ())), "")
    if chosen not in configs:
        raise InputError(
            f"{repo} has these configs: {quoted(configs) or 'none'}. Name one as {repo}:CONFIG."
        )
    folder, entries = configs[chosen].get("data_dir"), configs[chosen].get("data_files") or "*"

    def matching(patterns: Any) -> list[str]:
        patterns = [patterns] if isinstance(patterns, str) else patterns
        full = [(f"{folder}/{p}" if folder else p).replace("**/", "*") for p in patterns]
        return sorted(n for n in names if any(fnmatch.fnmatchcase(n, p) for p in full))

    if isinstance(entries, list) and isinstance(entries[0], dict):
        splits = {str(each["split"]): matching(each["path"]) for each in entries}
        known = {usual: files for s, files in splits.items() if (usual := split_named(s)) and files}
        if known:
            if others := [split for split in splits if not split_named(split)]:
                log.warning("Splits of %s that are left out: %s.", repo, quoted(others))
            return known
        entries = [name for files in splits.values() for name in files]
    return files_by_split(matching(entries), repo)
