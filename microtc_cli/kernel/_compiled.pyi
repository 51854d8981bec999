import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

_Values = NDArray[np.float32]
_Rows = NDArray[np.intp]
_Hashes = NDArray[np.uint64]
_Places = NDArray[np.uint32]
_Part = tuple[View, _Values, _Values]  # with each term's weight, and each author's scale

DROP: int
BREAK: int
SPACE: int
PLACEHOLDER: int
IN_ITEM: int
LETTER: int
UNSPACED: int
PUNCTUATION: int
SYMBOL: int
INVISIBLE: int
MARK: int
KEYCAP: int
JOINER: int
TONE: int
FLAG: int
HAPPY: int
SAD: int
LOVE: int
FACE: int
PICTURE: int
MOST_OUTPUTS: int
NO_NORM: int
JOINT_LENGTH: int
OWN_LENGTH: int
KNOWN_TERMS: int
ROOT_OF_SUMS: int

class CodeTable:
    def __init__(self, function: Callable[[int], int], /) -> None: ...

def shapes_of(text: str, shape_of: CodeTable, /) -> bytes: ...
def overwrite(
    shapes: bytes, matches: Iterable[re.Match[bytes]], heads: bytes, tails: bytes, /
) -> bytes: ...
def sketches(
    authors: Iterable[str], fold: CodeTable, run: int, most: int, /
) -> tuple[_Places, _Rows]: ...

class Normaliser:
    def __init__(
        self,
        shape_of: CodeTable,
        fold: CodeTable,
        fold_in_item: CodeTable,
        replacements: Sequence[int],
        wordy: Sequence[bool],
        squeeze: bool,
        /,
    ) -> None: ...

class Window:
    def __init__(self, characters: bool, size: int, gap: int, /) -> None: ...

class Tokens:
    def __init__(
        self, text: str, marks: bytes, posts: Sequence[int], normaliser: Normaliser, traced: bool, /
    ) -> None: ...
    def codes(self) -> _Places: ...
    def origins(self) -> _Places:
        """If traced: each code's place in the text."""
    def word_spans(self) -> tuple[_Places, _Places]:
        """If traced: where each word starts and ends among the codes."""
    def windows(self, window: Window, /) -> tuple[_Hashes, _Places]:
        """Each token's hash, and its first code or word."""

class Counts:
    def __len__(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def entries(self) -> int: ...
    @property
    def highest(self) -> int: ...
    def levels(self) -> _Values:
        """The count that each level stands for."""
    def totals(self) -> _Places:
        """Each row's tokens, known or not."""
    def first_columns(self, rows: _Rows, width: int, /) -> _Values:
        """The counts of so many columns, and then of all other tokens together."""
    def shared_sizes(self) -> _Values:
        """How many terms each of the last columns stands for. The others stand for one."""
    def row(self, row: int, /) -> tuple[_Places, NDArray[np.uint16]]:
        """Columns and levels."""

class Counter:
    def __init__(self, window: Window, /) -> None: ...
    def add(self, tokens: Tokens, /) -> None: ...
    def finish(self, min_authors: int, /) -> tuple[Counts, _Hashes, NDArray[np.int32]]: ...

class Lookup:
    def __init__(self, terms: _Hashes, columns: NDArray[np.int32], width: int, /) -> None: ...
    def count(self, tokens: Tokens, window: Window, /) -> Counts: ...
    def find(self, tokens: Tokens, window: Window, /) -> tuple[_Places, _Places]:
        """For each known token, its term's place and its first code or word."""

class View:
    def __init__(self, counts: Counts, rows: _Rows, local: _Values, /) -> None: ...
    def usage(self) -> _Values: ...
    def column_sums(self, factors: NDArray[np.float64], /) -> NDArray[np.float64]: ...
    def class_sums(self, labels: _Rows, classes: int, /) -> _Values: ...
    def entropy_weights(
        self, labels: _Rows, classes: int, smoothing: float, /
    ) -> NDArray[np.float64]: ...

def score(
    blocks: Sequence[tuple[Counts, _Values, _Values, _Values]],
    rows: _Rows,
    norm: int,
    bias: NDArray[np.float64],
    /,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """A block is counts, local values, weights and coefficients. Gives scores, blocks' factors and known terms."""

class Problem:
    def __init__(self, parts: Sequence[_Part], constant: float, /) -> None: ...

class LiblinearProblem:
    def __init__(self, parts: Sequence[_Part], constant: float, /) -> None: ...
    @property
    def width(self) -> int: ...
    def addresses(self) -> NDArray[np.uintp]:
        """Of each row's nodes, for as long as this lives."""

class Descent:
    def __init__(
        self, problem: Problem, targets: _Values, cost: float, regression: bool, seed: int, /
    ) -> None: ...
    def sweep(self, tolerance: float, /) -> bool: ...
    def solution(self) -> _Values: ...
