"""A file, gzipped or not, as bytes or as lines of text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import filterfalse, islice
from pathlib import Path
from typing import BinaryIO

from whyfor.core.errors import InputError
from whyfor.core.files import short_name
from whyfor.core.progress import log
from whyfor.data import limits
from whyfor.data.cells import Fault, is_encodable

_ENCODING_SAMPLE_BYTES = 32 * 2**20
#: Those in which spreadsheets save text. Offered all, chardet takes a lone ½ for Cyrillic.
_ENCODINGS = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "gb18030", "cp949", "big5"),
    *("cp874", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "mac-roman"),
)
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SHOWN_OF_A_LONG_LINE = 1000


@contextmanager
def unpacked(path: Path) -> Iterator[BinaryIO]:
    """Yield the file's bytes as a stream."""
    try:
        with io.BufferedReader(io.FileIO(path), 2**18) as raw:
            is_packed = raw.peek(2).startswith(b"\x1f\x8b")
            # GzipFile's own readline is Python code, and would take most of a long read's time.
            yield io.BufferedReader(gzip.GzipFile(fileobj=raw), 2**20) if is_packed else raw
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut off or damaged. Copy or download it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def format_of(path: Path) -> str:
    """Return the suffix that names a file's format: `.csv`, also for `Rows.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def first_bytes(path: Path, count: int) -> bytes:
    with unpacked(path) as stream:
        return stream.read(count)


def check_whole_size(path: Path, size: int) -> None:
    if size > limits.WHOLE_FILE_BYTES:
        raise InputError(
            f"{path} unpacks to over {limits.WHOLE_FILE_BYTES // 2**20} MB, too much to read "
            "at once. Save it as JSON Lines, CSV or plain Parquet."
        )


def too_large(path: Path) -> InputError:
    gigabytes = limits.UNPACKED_BYTES // 2**30
    return InputError(f"{path} unpacks to over {gigabytes} GB. Use a part of it.")


def whole_bytes(path: Path) -> bytes:
    with unpacked(path) as stream:
        size = 0
        while block := stream.read(2**20):  # measured first, so that a refusal takes no memory
            size += len(block)
            check_whole_size(path, size)
        stream.seek(0)
        return stream.read()


def encoding_of(path: Path) -> str:
    """UTF-8 if most lines past ASCII are, so that one stray byte garbles no other."""
    sample = first_bytes(path, 2**16)
    is_wide = sample.startswith(_WIDE_MARKS) or 4 * sample.count(0, 0, 400) > len(sample[:400])
    lines = list(islice(_lines_past_ascii(path), 1000))
    if not is_wide and 2 * sum(map(_is_utf8, lines)) >= len(lines):
        return "utf-8"
    import chardet

    telling = sample if is_wide else b"".join(lines)
    if not (found := chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"]):
        raise InputError(
            f"{path} is not text that whyfor can read. Save it as UTF-8, or unpack it."
        )
    encoding = codecs.lookup(found).name
    if not is_wide:
        log.info("%s is not UTF-8: read as %s.", short_name(path), encoding)
    return encoding


def _lines_past_ascii(path: Path) -> Iterator[bytes]:
    with unpacked(path) as stream:
        while stream.tell() < _ENCODING_SAMPLE_BYTES:
            if not (block := stream.read(min(2**16, _ENCODING_SAMPLE_BYTES))):
                return
            if not (block := block + stream.readline(2**20)).isascii():
                yield from filterfalse(bytes.isascii, io.BytesIO(block))


def _is_utf8(line: bytes) -> bool:
    try:
        codecs.utf_8_decode(line, "strict", line.endswith(b"\n") or len(line) < 2**20)
    except UnicodeDecodeError:
        return False
    return True


def lines_of(
    path: Path,
    encoding: str,
    on_broken: Callable[[int, str], None] | None = None,
    newline: str | None = None,
) -> Iterator[str]:
    """Each line, with no byte-order mark. `newline` is as for `open`.

    `on_broken` takes a line that is too long or is not text, which then comes as a blank one.
    """
    errors = "surrogateescape" if on_broken else "strict"
    with unpacked(path) as stream, io.TextIOWrapper(stream, encoding, errors, newline) as text:
        number = size = 0
        try:
            while line := text.readline(limits.LINE_CHARACTERS):
                number, size = number + 1, size + len(line)
                if len(line) == limits.LINE_CHARACTERS:
                    fault = f"over {limits.LINE_CHARACTERS:,} characters. Put one row on each line"
                    if not on_broken:
                        raise InputError(f"{path}, line {number} is {fault}.")
                    on_broken(number, Fault(fault).holding(line[:_SHOWN_OF_A_LONG_LINE]))
                    while line and not line.endswith("\n") and size <= limits.UNPACKED_BYTES:
                        size += len(line := text.readline(limits.LINE_CHARACTERS))
                    line = "\n"
                elif on_broken and not line.isascii() and not is_encodable(line):
                    on_broken(number, not_text(line, encoding))
                    line = "\n"
                if size > limits.UNPACKED_BYTES:
                    raise too_large(path)
                yield line.lstrip("\ufeff")
        except UnicodeError as error:
            raise InputError(
                f"{path} stops being {encoding} after line {number}. Save it all as UTF-8."
            ) from error


def utf8_lines(path: Path, encoding: str, on_broken: Callable[[int, str], None]) -> Iterator[bytes]:
    """The lines of `lines_of` in UTF-8. Those that are saved so are neither decoded nor checked."""
    count = size = 0
    if encoding == "utf-8":
        with unpacked(path) as stream:
            while line := stream.readline(limits.LINE_CHARACTERS):
                is_over = len(line) == limits.LINE_CHARACTERS or size > limits.UNPACKED_BYTES
                if is_over or line.find(b"\r", 0, -2) >= 0:
                    break
                count, size = count + 1, size + len(line)
                yield line.removeprefix(codecs.BOM_UTF8)
            else:
                return

    def if_unread(number: int, reason: str) -> None:
        if number > count:
            on_broken(number, reason)

    yield from map(str.encode, islice(lines_of(path, encoding, if_unread), count, None))


def not_text(line: str, encoding: str) -> Fault:
    return Fault(f"the file stops being {encoding}. Save it all as UTF-8").holding(line)
