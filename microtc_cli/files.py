"""Reading small text files, and writing so that a failure loses nothing."""

import io
import os
import secrets
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from microtc_cli.errors import DataError, UsageError


def misencoded(path: Path, encoding: str | None) -> DataError:
    return DataError(
        f"{path} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or, for posts and labels, name its encoding with "
        "--encoding, such as cp1252 or utf-16."
    )


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        text = path.read_text(encoding or "utf-8")
    except UnicodeError:
        raise misencoded(path, encoding) from None
    if "\0" in text[:4]:  # UTF-16 without a byte-order mark passes for UTF-8
        raise misencoded(path, encoding)
    return text.removeprefix("\ufeff")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole and on the disk."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".microtc-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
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
    existing = next(path for path in [folder.absolute(), *folder.absolute().parents] if os.path.lexists(path))
    if not existing.is_dir():
        raise DataError(f"Cannot write into {folder}: {existing} is not a folder. Choose another output path.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise DataError(f"Cannot write into {folder}: {existing} is read-only. Choose another output path.")


def check_output(path: Path, inputs: Iterable[Path | str | None]) -> None:
    """Fail unless `path` can be written and is none of `inputs`, under any spelling or link."""
    target = path.resolve()
    check_folder(target.parent)
    if not target.exists():
        return
    if not target.is_file():
        raise DataError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    for source in inputs:
        if source and os.path.exists(source) and target.samefile(source):
            raise UsageError(f"Writing {path} would overwrite the input {source}. Choose another output path.")


def check_outputs(paths: Iterable[Path | None], inputs: Collection[Path | str | None]) -> None:
    """Checks each output that was asked for, and that no two are the same file."""
    seen = set()
    for path in filter(None, paths):
        check_output(path, inputs)
        if path.resolve() in seen:
            raise UsageError(f"{path} is named for two outputs. Give each a file of its own.")
        seen.add(path.resolve())
