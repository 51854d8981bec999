"""Reading text files, and writing so that a failure loses nothing.

An output is written to a hidden draft beside its place, and renamed once it is whole.
"""

import bz2
import gzip
import io
import lzma
import os
import secrets
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from microtc_cli import system
from microtc_cli.errors import DataError, Option, UsageError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# A path to write, or None for an output that was not asked for. With it comes a function that
# tells whether a file already there is of the same kind, and so may be replaced.
Output = tuple[Path | None, Callable[[Path], bool]]

BYTE_ORDER_MARK = "\ufeff"

# The name of each kind of compression, by the extension of its files.
COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}

# Reddit's dumps are packed with a window of 2 GiB, which zstd accepts only when it is told to.
_ZSTD_OPTIONS = {zstd.DecompressionParameter.window_log_max: 31}
_OPENERS: dict[str | None, Any] = {
    None: open,
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "zstd": partial(zstd.open, options=_ZSTD_OPTIONS),
}

_DRAFT_NAME = ".microtc-{}.tmp"
_BYTES_SEARCHED_FOR_UTF8 = 2**24  # only to word an error, so a large file is not read to its end
_BYTES_SEARCHED_FOR_MARK = 512


# Reading


def first_bytes(path: Path | str, size: int = 4096) -> bytes:
    """Read the start of a file."""
    with open(path, "rb") as file:
        return file.read(size)


def is_utf8(data: bytes) -> bool:
    """Tell whether the data has characters beyond ASCII, and is valid UTF-8.

    Text in another encoding hardly ever passes.
    """
    if data.isascii():
        return False
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, newline: str | None = ""
) -> Iterator[TextIO]:
    """Open a text file for reading, and decompress it if its name ends as in `COMPRESSIONS`.

    Args:
        path: The file.
        encoding: Its encoding, or None for UTF-8.
        newline: As for `open`. By default, line breaks stay as they are.

    Raises:
        DataError: If the file is in another encoding, or cannot be decompressed. That may show
            only while it is being read.
    """
    compression = compression_of(path)
    open_file = _OPENERS[compression]
    try:
        with open_file(path, "rt", encoding=encoding or "utf-8", newline=newline) as file:
            # UTF-16 without a byte-order mark passes for UTF-8, with a NUL beside each letter.
            if "\0" in file.read(4):
                raise _encoding_error(path, encoding)
            file.seek(0)
            yield file
    except UnicodeError:
        raise _encoding_error(path, encoding) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        # gzip and bzip2 report damage as an OSError without a number.
        if not compression or getattr(error, "errno", None):
            raise
        raise DataError(
            f"{path} is not a whole {compression} file ({error}). Copy it again."
        ) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read a whole text file, without its byte-order mark and with Python's line breaks."""
    with open_text(path, encoding, newline=None) as file:
        return file.read().removeprefix(BYTE_ORDER_MARK)


def compression_of(path: Path) -> str | None:
    """Name the compression that a file's extension tells, if it tells any."""
    return COMPRESSIONS.get(path.suffix.lower())


def _encoding_error(path: Path, encoding: str | None) -> DataError:
    """Make the error for a file that cannot be decoded, with the advice that suits it."""
    if encoding:
        return DataError(
            f"{path} is not {encoding} text. Check ",
            Option("encoding"),
            ", or save it as UTF-8 and leave that out.",
        )
    if not compression_of(path) and _has_utf8_line(path):  # another encoding would garble it
        return DataError(
            f"{path} is not UTF-8 text in some lines, and is in others. Save all of it as UTF-8."
        )
    return DataError(
        f"{path} is not UTF-8 text. Save it as UTF-8, or, for posts and labels, "
        "name its encoding with ",
        Option("encoding"),
        ", such as cp1252 or utf-16.",
    )


def _has_utf8_line(path: Path) -> bool:
    """Tell whether some line of a file is plainly UTF-8."""
    lines = first_bytes(path, _BYTES_SEARCHED_FOR_UTF8).splitlines()
    return any(map(is_utf8, lines))


# Writing


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is whole and on the disk.

    If the block fails, whatever was at `path` stays. A link is followed, missing folders are made,
    and a file that is replaced passes on its permissions.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(_DRAFT_NAME.format(secrets.token_hex(6)))
    try:
        with draft.open("xb") as file:
            system.mark_in_use(file)
            yield file
            file.flush()
            os.fsync(file.fileno())
            system.move_into_place(file, target)
    except OSError as error:
        if error.filename in (None, str(draft)):  # the draft's name means nothing to the user
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_text(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 text file as `replacing` does. What UTF-8 cannot hold is escaped."""
    with replacing(path) as file:
        text_file = io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="")
        yield text_file
        text_file.detach()  # flushes it, and leaves the file open for `replacing` to finish


def write_text(path: Path, text: str) -> None:
    """Write a UTF-8 text file, whole or not at all."""
    with replacing_text(path) as file:
        file.write(text)


def write_without_draft(path: str, content: bytes, *, exists: bool) -> None:
    """Write a small file whole, so that even a killed process leaves no draft in its folder.

    That needs a system with nameless files, such as Linux. Elsewhere this does use a draft.

    Args:
        path: The file, in a folder that exists. A link there is replaced, and not followed.
        content: All of its bytes.
        exists: Whether something is at `path`. A caller with many files lists their folder once.
    """
    with suppress(OSError):  # not every file system has nameless files
        system.write_through_nameless_file(path, content, exists=exists)
        return
    if os.path.islink(path):
        os.unlink(path)
    with replacing(Path(path)) as file:
        file.write(content)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove the drafts that killed commands left in a folder."""
    for draft in folder.glob(_DRAFT_NAME.format("*")):
        system.remove_unless_in_use(draft)


# Checking outputs, before the work begins


def check_outputs(outputs: Iterable[Output], inputs: Collection[Path | str | None] = ()) -> None:
    """Fail unless each output can be written, and replaces nothing but an output of its kind.

    Abandoned drafts in the outputs' folders are removed on the way.

    Args:
        outputs: The files that the command will write.
        inputs: The files that it reads. None is skipped.

    Raises:
        DataError: If a path cannot be written.
        UsageError: If it would overwrite an input, another output or another kind of file.
    """
    targets = set()
    for path, is_same_kind in outputs:
        if not path:
            continue
        target = path.resolve()
        if target in targets:
            raise UsageError(f"{path} is named for two outputs. Give each a file of its own.")
        targets.add(target)
        check_folder(target.parent)
        _remove_abandoned_drafts(target.parent)
        if target.exists():
            _check_replaceable(path, is_same_kind, inputs)


def _check_replaceable(
    path: Path, is_same_kind: Callable[[Path], bool], inputs: Iterable[Path | str | None]
) -> None:
    """Fail unless what is at `path` is an empty file or an earlier output, and is no input."""
    target = path.resolve()
    if not target.is_file():
        raise DataError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    for source in inputs:
        if source and os.path.exists(source) and target.samefile(source):
            raise UsageError(
                f"Writing {path} would overwrite the input {source}. Choose another output path."
            )
    is_empty = target.stat().st_size == 0
    if not is_empty and not is_same_kind(path):
        raise UsageError(
            f"{path} already exists and is another kind of file, so it is not overwritten. "
            "Choose another path, or delete it."
        )


def check_folder(folder: Path) -> None:
    """Fail unless files can be made in `folder`, which need not exist yet."""
    absolute = folder.absolute()
    nearest_existing = next(filter(os.path.lexists, [absolute, *absolute.parents]))
    if not nearest_existing.is_dir():
        raise DataError(
            f"Cannot write into {folder}: {nearest_existing} is not a folder. "
            "Choose another output path."
        )
    if not os.access(nearest_existing, os.W_OK | os.X_OK):
        raise DataError(
            f"Cannot write into {folder}: {nearest_existing} is read-only. "
            "Choose another output path."
        )


def begins_with(*marks: bytes) -> Callable[[Path], bool]:
    """Make the test of an `Output` for files that have one of these marks near their start."""

    def has_mark(path: Path) -> bool:
        """Tell whether a file is of that kind."""
        start = first_bytes(path, _BYTES_SEARCHED_FOR_MARK)
        return any(mark in start for mark in marks)

    return has_mark
