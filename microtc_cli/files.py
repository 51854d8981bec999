"""Reading small text files, and writing so that a failure loses nothing."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from microtc_cli.errors import DataError, UsageError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text (byte {error.start}). Save it with the encoding UTF-8.") from None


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


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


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
