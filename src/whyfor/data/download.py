"""Files that are downloaded once, checked and kept."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from whyfor.core.cache import checksum
from whyfor.core.errors import WhyforError
from whyfor.core.files import home, note_use, replacing, target_of
from whyfor.core.progress import log, progress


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
