"""Files that are downloaded once and kept: by address, or as a Hugging Face data set's.

No loading script is ever run.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from whyfor.core.cache import Entry, checksum
from whyfor.core.errors import InputError, WhyforError
from whyfor.core.extras import HubFailure, hub_failure
from whyfor.core.files import home, note_use, replacing, target_of
from whyfor.core.progress import log, progress
from whyfor.data.cells import quoted


def fetch(url: str, sha256: str | None, *, advice: str = "Try again later.") -> Path:
    """The local copy of `url`. `advice` ends the message if it cannot be had."""
    name = Path(unquote(urlsplit(url).path)).name
    key = hashlib.sha256(url.encode()).hexdigest()[:12]
    target = home() / "downloads" / f"whyfor-{key}-{name}"
    if _is_sound(target, sha256):
        note_use(target)
        return target

    import httpx2
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if _is_sound(target, sha256):  # another process has just fetched it
            return target
        log.info("Downloading %s", url)
        try:
            with replacing(target) as draft:
                _download(url, draft, name)
                if not _is_sound(draft, sha256):
                    raise WhyforError(
                        f"{url} does not have the published checksum, so it was not kept. {advice}"
                    )
        except (httpx2.HTTPError, OSError, ValueError) as error:  # The last is a bad proxy's.
            reason = getattr(error, "strerror", None) or "the connection failed"
            if isinstance(error, httpx2.HTTPStatusError):
                reason = f"HTTP {error.response.status_code}"
            raise WhyforError(f"Cannot download {url}: {reason}. {advice}") from error
    return target


def _download(url: str, path: Path, label: str) -> None:
    import httpx2

    unpacked = {"Accept-Encoding": "identity"}  # The size is then that of the file.
    with httpx2.stream("GET", url, headers=unpacked, follow_redirects=True, timeout=30) as reply:
        size = int(reply.raise_for_status().headers.get("content-length", 0))
        with path.open("wb") as file, progress(label, size) as advance:
            for block in reply.iter_bytes(2**16):
                advance(file.write(block))


def listings_folder() -> Path:
    """The folder that holds the lists of hub data sets' files."""
    return home() / "downloads" / "whyfor-hub"


def downloaded() -> Iterator[tuple[Path, Path | None]]:
    """Each file, whole or not, with the lock that its writer holds."""
    for path in home().glob("downloads/*"):
        if re.fullmatch(r"whyfor-[0-9a-f]{12}-.*", target_of(path).name):
            yield path, Path(f"{target_of(path)}.lock")
    yield from ((path, None) for path in listings_folder().glob("*"))


def _is_sound(path: Path, sha256: str | None) -> bool:
    return path.is_file() and (sha256 is None or checksum(path) == sha256)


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
        files = _download_set(name, listing.parent)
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


def _download_set(name: str, cache: Path) -> dict[str, list[Path]]:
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

    from importlib.metadata import version

    def resolve() -> dict[str, list[str]]:
        from whyfor.data.hub_layout import config_files

        return config_files(repo, config, declared, names)

    asked = [repo, config, declared, names, version("datasets")]
    return Entry.of("hub-layout", 2, asked=asked).value(resolve)
