"""Files that are downloaded once, checked and kept."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote, urlsplit

from whyfor.core.errors import WhyforError
from whyfor.core.files import home, note_use, replacing, target_of
from whyfor.core.progress import log, progress


class _Bar(ExitStack):
    """Our progress display, in the shape of the tqdm bar that pooch expects."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self.label, self.total, self.started, self.finished = label, 0, False, False

    def update(self, amount: int) -> None:
        if not self.started:  # pooch sets the total just before its first update
            self.started, self.advance = True, self.enter_context(progress(self.label, self.total))
        if not self.finished:
            self.advance(amount)

    def reset(self) -> None:
        self.finished = True


def fetch(url: str, sha256: str | None, *, advice: str = "Try again later.") -> Path:
    """The local copy of `url`. `advice` ends the message if it cannot be had."""
    name = Path(unquote(urlsplit(url).path)).name
    key = hashlib.sha256(url.encode()).hexdigest()[:12]
    target = home() / "downloads" / f"whyfor-{key}-{name}"
    if _is_sound(target, sha256):
        note_use(target)
        return target

    import pooch
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if _is_sound(target, sha256):  # another process has just fetched it
            return target
        log.info("Downloading %s", url)
        try:
            with replacing(target) as draft, _Bar(name) as bar:
                downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=30)
                downloader(url, str(draft), None)  # `retrieve` would leave files after a kill
                if not _is_sound(draft, sha256):
                    raise WhyforError(
                        f"{url} does not have the published checksum, so it was not kept. {advice}"
                    )
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            reason = f"HTTP {status}" if status else error.strerror or "the connection failed"
            raise WhyforError(f"Cannot download {url}: {reason}. {advice}") from error
    return target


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
    if sha256 is None or not path.is_file():
        return path.is_file()
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == sha256
