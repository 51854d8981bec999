"""The container of a model file: a zip of JSON and .npy entries, with a checksum for each."""

import hashlib
import io
import json
import os
import zipfile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Values
from microtc_cli.system import read_at

_CHECKSUMS = "checksums.json"
_ZIP64_FROM = 2**30  # bytes. A smaller entry is safely within the plain zip format's limit
_MAX_LEVELS = 256  # what one byte can tell apart


class ChecksumError(Exception):
    """An entry is not as its writer left it."""


class ArchiveWriter:
    """Adds entries to a zip file. The same content gives the same bytes."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        """Write into an archive that is open for writing."""
        self._archive = archive
        self._checksums: dict[str, str] = {}

    def add_json(self, name: str, content: object) -> None:
        """Add an entry of JSON."""
        self._add(name, [json.dumps(content, indent=1).encode()])

    def add_array(self, name: str, array: NDArray[Any]) -> None:
        """Add an array as `name.npy`, without making a copy of it."""
        array = np.ascontiguousarray(array)
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(
            header, np.lib.format.header_data_from_array_1_0(array)
        )
        content = array.reshape(-1).view(np.uint8).data
        self._add(f"{name}.npy", [header.getvalue(), content])

    def add_table(self, name: str, table: Values) -> None:
        """Add a member's table, with one byte for each cell if it was rounded.

        The cells of a rounded table use only the upper half of their 32 bits, and have few
        different values. Those *levels* are stored once, and each cell as its level's index.
        """
        table = np.ascontiguousarray(table, np.float32)
        lower_halves, upper_halves = table.view("<u2").reshape(-1, 2).T
        if lower_halves.any():
            self.add_array(name, table)
            return
        levels = np.flatnonzero(np.bincount(upper_halves))
        if len(levels) > _MAX_LEVELS:
            self.add_array(name, table)
            return
        index_of_level = np.zeros(2**16, np.uint8)
        index_of_level[levels] = range(len(levels))
        self.add_array(f"{name}.levels", (levels << 16).astype(np.uint32).view(np.float32))
        self.add_array(name, np.reshape(index_of_level[upper_halves], table.shape))

    def finish(self) -> None:
        """Add the checksums of all entries."""
        self.add_json(_CHECKSUMS, dict(self._checksums))

    def _add(self, name: str, pieces: list[bytes | memoryview]) -> None:
        """Add an entry from its pieces, and note its checksum."""
        digest = hashlib.sha256()
        is_large = sum(len(piece) for piece in pieces) > _ZIP64_FROM
        with self._archive.open(zipfile.ZipInfo(name), "w", force_zip64=is_large) as entry:
            for piece in pieces:
                digest.update(piece)
                entry.write(piece)
        self._checksums[name] = digest.hexdigest()


class ArchiveReader:
    """Reads entries, and checks each against its checksum and its expected shape."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        """Read from an archive that is open."""
        self._archive = archive
        self._checksums = json.loads(archive.read(_CHECKSUMS))

    def read_json(self, name: str) -> Any:
        """Read an entry of JSON."""
        return json.loads(self._read(name))

    def read_array(self, name: str, dtype: type, shape: tuple[int | None, ...]) -> NDArray[Any]:
        """Read `name.npy`. A size of None in `shape` allows any size.

        A checksum shows only that a file is as its writer left it, and anyone may have written it.
        So the array must also fit its place.
        """
        array: NDArray[Any] = np.load(io.BytesIO(self._read(f"{name}.npy")), allow_pickle=False)
        sizes = zip(shape, array.shape, strict=True)
        if array.dtype != dtype or not all(wanted in (None, size) for wanted, size in sizes):
            raise ValueError(f"{name} has the wrong type or shape")
        holds_floats = array.dtype.kind == "f" and array.size > 0
        if holds_floats and not np.isfinite([array.min(), array.max()]).all():
            raise ValueError(f"{name} is not finite")
        return array

    def read_table(self, name: str, shape: tuple[int | None, ...]) -> Values:
        """Read what `ArchiveWriter.add_table` wrote."""
        if f"{name}.levels.npy" not in self._checksums:
            return self.read_array(name, np.float32, shape)
        levels = self.read_array(f"{name}.levels", np.float32, (None,))
        table: Values = levels[self.read_array(name, np.uint8, shape)]
        return table

    def _read(self, name: str) -> bytes:
        """Return an entry's bytes, or raise ChecksumError."""
        content = self._archive.read(name)
        if hashlib.sha256(content).hexdigest() != self._checksums[name]:
            raise ChecksumError(name)
        return content


class PrivateCursor(io.RawIOBase):
    """Reads an open file from a position of its own.

    Forked processes share the position of an open file, so their reads would disturb each other.
    Opening the path again would not do, since the file may have been replaced meanwhile.
    """

    def __init__(self, file: IO[bytes]) -> None:
        """Start at the beginning of the file."""
        self._file = file
        self._position = 0

    def seekable(self) -> bool:
        """Tell zipfile that it may seek."""
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move this cursor, and leave the file's own position alone."""
        if whence == os.SEEK_CUR:
            offset += self._position
        elif whence == os.SEEK_END:
            offset += os.fstat(self._file.fileno()).st_size
        if offset < 0:
            raise OSError("cannot seek before the start of the file")
        self._position = offset
        return offset

    def read(self, size: int | None = -1) -> bytes:
        """Read up to `size` bytes, or to the end of the file."""
        remaining = max(os.fstat(self._file.fileno()).st_size - self._position, 0)
        if size is None or not 0 <= size <= remaining:
            size = remaining
        content = read_at(self._file, size, self._position)
        self._position += len(content)
        return content
