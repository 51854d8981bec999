"""Reading text files, and writing so that a failure loses nothing."""

import fcntl
import gzip
import io
import os
import secrets
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from microtc_cli.errors import DataError, UsageError

Output = tuple[
    Path | None, Callable[[Path], bool]
]  # with the test of whether a file there is of the kind to write


def first_bytes(path: Path | str, size: int = 4096) -> bytes:
    with open(path, "rb") as file:
        return file.read(size)


def is_utf8(data: bytes) -> bool:
    """Whether it has characters beyond ASCII, and they are UTF-8. Text in another encoding hardly ever passes."""
    return not data.isascii() and data.decode(errors="ignore").encode() == data


def _misencoded(path: Path, encoding: str | None) -> DataError:
    if encoding:
        return DataError(
            f"{path} is not {encoding} text. Check --encoding, or save it as UTF-8 and leave that out."
        )
    if any(map(is_utf8, first_bytes(path, 2**24).splitlines())) and path.suffix.lower() != ".gz":
        return DataError(
            f"{path} is not UTF-8 text in some lines, and is in others. Save all of it as UTF-8."
        )
    return DataError(
        f"{path} is not UTF-8 text. Save it as UTF-8, or, for posts and labels, name its encoding with --encoding, "
        "such as cp1252 or utf-16."
    )


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, newline: str | None = ""
) -> Iterator[TextIO]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding or "utf-8", newline=newline) as file:
            if "\0" in file.read(4):  # UTF-16 without a byte-order mark passes for UTF-8
                raise UnicodeError
            file.seek(0)
            yield file
    except UnicodeError:
        raise _misencoded(path, encoding) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path} is not a whole gzip file ({error}). Copy it again.") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    with open_text(path, encoding, None) as file:
        return file.read().removeprefix("\ufeff")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole and on the disk."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".microtc-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # not every file system has locks
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        error.filename = str(path) if error.filename in (None, str(draft)) else error.filename
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_text(path: Path) -> Iterator[TextIO]:
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        yield text
        text.detach()


def write_text(path: Path, text: str) -> None:
    with replacing_text(path) as file:
        file.write(text)


def check_folder(folder: Path) -> None:
    """Fail unless files can be made in `folder`, which need not exist yet."""
    existing = next(
        path for path in [folder.absolute(), *folder.absolute().parents] if os.path.lexists(path)
    )
    if not existing.is_dir():
        raise DataError(
            f"Cannot write into {folder}: {existing} is not a folder. Choose another output path."
        )
    if not os.access(existing, os.W_OK | os.X_OK):
        raise DataError(
            f"Cannot write into {folder}: {existing} is read-only. Choose another output path."
        )


def _clear_drafts(folder: Path) -> None:
    """Those of killed commands. A running one holds its draft's lock."""
    for draft in folder.glob(".microtc-*.tmp"):
        with suppress(OSError), draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            draft.unlink()


def check_outputs(outputs: Iterable[Output], inputs: Collection[Path | str | None] = ()) -> None:
    """Fail unless each can be written, and replaces nothing but an earlier output of its kind."""
    seen = set()
    for path, is_own in ((path, is_own) for path, is_own in outputs if path):
        if (target := path.resolve()) in seen:
            raise UsageError(f"{path} is named for two outputs. Give each a file of its own.")
        seen.add(target)
        check_folder(target.parent)
        _clear_drafts(target.parent)
        if not target.exists():
            continue
        if not target.is_file():
            raise DataError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        if source := next(
            (one for one in inputs if one and os.path.exists(one) and target.samefile(one)), None
        ):
            raise UsageError(
                f"Writing {path} would overwrite the input {source}. Choose another output path."
            )
        if target.stat().st_size and not is_own(path):
            raise UsageError(
                f"{path} is another kind of file than would replace it. Choose another path, or delete it."
            )


def begins_with(*marks: bytes) -> Callable[[Path], bool]:
    """For a kind of file that has one of these near its start."""
    return lambda path: any(mark in first_bytes(path, 512) for mark in marks)
