"""Reading the values of a JSON file one at a time, so that the file need not fit in memory."""

import json
import re
from pathlib import Path
from typing import Any, TextIO

from microtc_cli.errors import DataError
from microtc_cli.files import open_text
from microtc_cli.formats.delimited import LONGEST_ROW, Rows, too_long

_CHUNK_SIZE = 2**20  # the characters that are read at once, unless a value needs more

# A token that the buffer cuts in two gives an error at most this many characters before the cut.
# The longest is an emoji that is written as two escapes, such as `\ud83d\ude00`.
_LONGEST_TOKEN = 12

# What may stand between two values: white space, byte-order marks, and the commas and brackets of
# an array around them. Skipping these reads JSON Lines and an array in the same way.
_GAP: Any = re.compile(r"[\s\ufeff,\[\]]*+")  # it always matches, which a type cannot say

# A Twitter archive keeps its JSON in scripts, which start as `window.YTD.tweets.part0 = [`.
_ASSIGNMENT = re.compile(r"\ufeff?window(?:\.\w+)+ *=")

# An object's first key, perhaps inside an array. No table of lines has such a header.
_FIRST_KEY = re.compile(r'[\s\ufeff\[]*+\{\s*+"[^"\n]*+"\s*+:')
_SNIFFED_CHARACTERS = 4096

_DECODER = json.JSONDecoder(
    parse_int=str,  # numbers stay as they are written, so that an id keeps every digit
    parse_float=str,
    parse_constant=lambda name: None,  # NaN and Infinity are missing values
    strict=False,  # a string may hold a raw tab or line break
)


def holds_json(path: Path, encoding: str | None) -> bool:
    """Tell whether a text file starts as JSON with objects does, whatever it is called."""
    with open_text(path, encoding) as file:
        start = file.read(_SNIFFED_CHARACTERS)
    return bool(_ASSIGNMENT.match(start) or _FIRST_KEY.match(start))


def json_values(path: Path, encoding: str | None) -> Rows:
    """Yield each value with its line, whether the values stand one after another or in an array.

    Raises:
        DataError: If the file is not JSON, is cut off, or has a value that is too long.
    """
    line = 1
    n_open_arrays = 0
    file_has_more = True
    with open_text(path, encoding, newline=None) as file:
        buffer = _read_chunk(file, 0)
        assignment = _ASSIGNMENT.match(buffer)
        position = assignment.end() if assignment else 0  # all before it in the buffer is read
        while file_has_more or position < len(buffer):
            gap = _GAP.match(buffer, position)[0]
            if gap:
                position += len(gap)
                line += gap.count("\n")
                n_open_arrays += gap.count("[") - gap.count("]")

            try:
                value, end = _DECODER.raw_decode(buffer, position)
            except (json.JSONDecodeError, RecursionError) as error:
                unread = buffer[position:]
                may_continue = file_has_more and _is_cut_short(error, len(buffer))
                if unread and not may_continue:
                    raise _not_json(path, line, error) from None
                if len(unread) > LONGEST_ROW:
                    raise too_long(path, line) from None
                chunk = _read_chunk(file, len(unread))
                file_has_more = bool(chunk)
                buffer = unread + chunk
                position = 0
                continue

            yield line, value
            line += buffer.count("\n", position, end)
            position = end
    if n_open_arrays:
        raise DataError(f"{path} ends inside its array. Copy it again.")


def _is_cut_short(error: Exception, buffer_length: int) -> bool:
    """Tell whether decoding may have failed only because the buffer ends inside the value."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    if "Unterminated" in error.msg:  # this error points at the start of the string
        return True
    return error.pos > buffer_length - _LONGEST_TOKEN


def _read_chunk(file: TextIO, n_unread: int) -> str:
    """Read on, after `n_unread` characters of an unfinished value.

    The buffer at least doubles, so that a long value is decoded only a few times. It stops just
    past `LONGEST_ROW`, which is enough to see that a value is too long.
    """
    wanted = max(n_unread, _CHUNK_SIZE)
    room = LONGEST_ROW + 1 - n_unread
    return file.read(min(wanted, room))


def _not_json(path: Path, line: int, error: Exception) -> DataError:
    """Make the error for a value that cannot be decoded."""
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "nested too deeply"
    return DataError(f"{path}, line {line} is not JSON ({cause}). Each row is an object.")
