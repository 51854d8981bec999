"""The types and the documentation of the C++ kernel.

These words have a fixed meaning here:

- code: A Unicode code point, or a placeholder for an item.
- item: A URL, user, hashtag, number or emoticon.
- shape: A character's class, in one byte. Printable ASCII is its own shape, in lower case.
- mark: A character's shape, or inside an item, a byte that names the kind of item.
- unit: What a window slides over: a code or a word.
- token, term: One occurrence of an n-gram, and the n-gram itself. Both are a 64-bit hash.
- level: The two bytes that stand for a count. A count below 32,768 is its own level.
- local value: What a weighting makes of a count, such as 1 + log(count).
- merged column: One column for all the terms that only one author uses, equally often.
- block: One tokenizer's columns of an author's vector.

An index that is out of range, or an array of the wrong size, raises ValueError.
"""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

_Float32s = NDArray[np.float32]
_Float64s = NDArray[np.float64]
_Indices = NDArray[np.intp]
_Hashes = NDArray[np.uint64]
_UInt32s = NDArray[np.uint32]
# A view, each column's weight, and each author's scale.
_TrainingBlock = tuple[View, _Float32s, _Float32s]
# Counts, each level's local value, each column's weight, and coefficients by column and output.
_ScoringBlock = tuple[Counts, _Float32s, _Float32s, _Float32s]

# Codes with a special meaning.
DROP: int  # what a character becomes when normalising removes it
BREAK: int  # stands between posts
SPACE: int  # what all white space becomes
PLACEHOLDER: int  # the first of 32 codes past Unicode, which stand for kinds of items

IN_ITEM: int  # the lowest mark that is not a shape

# The shapes beyond ASCII.
LETTER: int
UNSPACED: int  # a letter of a script that has no spaces between words
PUNCTUATION: int
SYMBOL: int
INVISIBLE: int  # a format character, such as a mark of direction
MARK: int  # a combining mark, such as an accent
KEYCAP: int  # makes an emoji of the digit before it
JOINER: int  # the zero-width joiner
TONE: int  # an emoji's skin tone
FLAG: int  # a regional indicator; two make a flag
HAPPY: int  # this and the next four are kinds of emoji
SAD: int
LOVE: int
FACE: int
PICTURE: int

# What `score` divides a block by.
NO_NORM: int  # 1
JOINT_LENGTH: int  # the L2 norm of the whole vector
OWN_LENGTH: int  # its own L2 norm times sqrt(n_blocks), so all blocks are equally long
KNOWN_TERMS: int  # the number of nonzero entries in the whole vector
ROOT_OF_SUMS: int  # the square root of the L1 norm of the block's scores over the classes

MOST_OUTPUTS: int  # how many outputs one `Descent` can fit

class CodeTable:
    """A memoised function of a code, which the kernel can read without calling Python again."""

    def __init__(self, function: Callable[[int], int], /) -> None:
        """Wrap a function from a code to a code or a shape. It must never return 0."""

def shapes_of(text: str, shape_table: CodeTable, /) -> bytes:
    """Return the shape of each character of a text, without the invisible ones."""

def overwrite(
    shapes: bytes, matches: Iterable[re.Match[bytes]], heads: bytes, tails: bytes, /
) -> bytes:
    """Return `shapes` with each match overwritten by the marks of an item.

    Args:
        shapes: The shapes of a text, in which earlier items may be marked already.
        matches: Matches in `shapes`, none of them empty.
        heads: For each of the 256 shapes that a match may start with, the mark of its first byte.
        tails: Likewise, the mark of its other bytes.
    """

def hash_lines(text: str, /) -> tuple[NDArray[np.uint64], _Indices]:
    """Hash each line that a line feed or a BREAK ends, without the white space around it.

    Returns:
        Each line's length in UTF-8 in the upper 32 bits, with a hash in the lower. And the number
        of BREAKs before each line.
    """

def sketches(
    authors: Iterable[str], fold_table: CodeTable, shingle_length: int, max_hashes: int, /
) -> tuple[_UInt32s, _Indices]:
    """Make a bottom-k MinHash sketch of each author's posts and their runs of letters.

    Args:
        authors: One string for each author, with a BREAK between posts.
        fold_table: Each character's normal form. What becomes SPACE or DROP is not a letter.
        shingle_length: The number of letters in a run, from 1 to 63.
        max_hashes: The size of a full sketch, k.

    Returns:
        All the sketches end to end, and the size of each. A sketch's hashes are distinct,
        ascending and below 2**31.
    """

class Normaliser:
    """The text options, as tables."""

    def __init__(
        self,
        shape_table: CodeTable,
        fold_table: CodeTable,
        item_fold_table: CodeTable,
        replacements: Sequence[int],
        is_word_shape: Sequence[bool],
        squeeze_repeats: bool,
        /,
    ) -> None:
        """Collect the tables.

        Args:
            shape_table: Each code's shape.
            fold_table: Each character's normal form, or SPACE or DROP.
            item_fold_table: The same for a character inside an item that is kept.
            replacements: For each of the 256 marks, the code that replaces a character in such an
                item, or 0 to keep the character.
            is_word_shape: For each of the 256 shapes, whether words are made of it.
            squeeze_repeats: Whether to drop a character that repeats the one before it.
        """

class Window:
    """A tokenizer: n-grams of characters, n-grams of words, or skip-grams."""

    def __init__(self, over_characters: bool, size: int, gap: int, /) -> None:
        """Describe a window of `size` units, which skips `gap` units between neighbours."""

class Tokens:
    """A batch of authors, normalised and split into words. Threads may share it."""

    def __init__(
        self,
        text: str,
        marks: bytes,
        posts_per_author: Sequence[int],
        normaliser: Normaliser,
        traced: bool,
        /,
    ) -> None:
        """Normalise a text, and split it.

        Args:
            text: All the posts, with a BREAK at each end and one between posts.
            marks: The mark of each visible character of the text.
            posts_per_author: How many of the posts each author has, in order.
            normaliser: The text options.
            traced: Whether to record the positions that `origins` and `word_spans` return.
        """

    def codes(self) -> _UInt32s:
        """Return the normalised text, as a read-only array."""

    def origins(self) -> _UInt32s:
        """Return each code's index in the original text. It is empty unless traced."""

    def word_spans(self) -> tuple[_UInt32s, _UInt32s]:
        """Return where each word starts and ends among the codes. Both are empty unless traced."""

    def windows(self, window: Window, /) -> tuple[_Hashes, _UInt32s]:
        """Return the hash of each token of the batch, and the index of its first unit."""

class Counts:
    """A sparse author-by-term matrix of counts, from a `Counter` or a `Lookup`."""

    def __len__(self) -> int:
        """Return the number of rows, one for each author."""

    @property
    def width(self) -> int:
        """The number of columns."""

    @property
    def entries(self) -> int:
        """The number of stored entries."""

    @property
    def highest(self) -> int:
        """The highest level of any entry."""

    def levels(self) -> _Float32s:
        """Return the count that each level stands for, of shape (highest + 1,)."""

    def totals(self) -> _UInt32s:
        """Return each row's number of tokens, including those that have no column."""

    def first_columns(self, rows: _Indices, n_columns: int, /) -> _Float32s:
        """Return some rows' counts in the first columns, of shape (n_rows, n_columns + 1).

        The last column counts all the other tokens together, including those of merged columns.
        """

    def shared_sizes(self) -> _Float32s:
        """Return how many terms each merged column stands for. Those columns are the last ones."""

    def row(self, row: int, /) -> tuple[_UInt32s, NDArray[np.uint16]]:
        """Return the column and the level of each entry of a row."""

class Counter:
    """Learns one tokenizer's vocabulary while it counts. Only one thread may use it at a time."""

    def __init__(self, window: Window, /) -> None:
        """Start with no authors."""

    def add(self, tokens: Tokens, /) -> None:
        """Count a batch, and append a row for each of its authors."""

    def finish(self, min_authors: int, /) -> tuple[Counts, _Hashes, NDArray[np.int32]]:
        """Drop the terms of fewer than `min_authors` authors, and empty the counter.

        Returns:
            The counts, the terms that are kept, and the column of each. Columns are in order of
            falling document frequency, so the shared ones are last.
        """

class Lookup:
    """Counts with a fixed vocabulary. Threads may share it."""

    def __init__(self, terms: _Hashes, columns: NDArray[np.int32], width: int, /) -> None:
        """Index the terms. `columns` has the column of each, which must be below `width`."""

    def count(self, tokens: Tokens, window: Window, /) -> Counts:
        """Count each author's known terms. Terms that share a column get an entry each."""

    def find(self, tokens: Tokens, window: Window, /) -> tuple[_UInt32s, _UInt32s]:
        """Return each known token's index in `terms`, and the index of its first unit."""

class View:
    """Some rows of the counts, with each count read as its local value. Nothing is copied."""

    def __init__(self, counts: Counts, rows: _Indices, local_values: _Float32s, /) -> None:
        """Choose the rows. `local_values` has the value of each level."""

    def usage(self) -> _Float32s:
        """Return each column's document frequency and sum of squares, of shape (width, 2)."""

    def column_sums(self, factors: _Float64s, /) -> _Float64s:
        """Return `factors @ X`, of shape (width,), given a factor for each row of the view."""

    def class_sums(self, labels: _Indices, n_classes: int, /) -> _Float32s:
        """Return each column's sum in each class, of shape (width, n_classes)."""

    def entropy_weights(self, labels: _Indices, n_classes: int, smoothing: float, /) -> _Float64s:
        """Return log2(C) + sum(p * log2(p)) for each column, or 0 if no author uses it.

        Args:
            labels: The class of each row of the view.
            n_classes: A bound on the labels. C counts only the classes that have authors.
            smoothing: What is added to each class's sum, before the sums become the shares p.
        """

def score(
    blocks: Sequence[_ScoringBlock], rows: _Indices, norm: int, bias: _Float64s, /
) -> tuple[_Float64s, _Float64s, _Float64s]:
    """Compute a linear model's scores: bias + sum over the blocks of factor * (x @ coefficients).

    Args:
        blocks: One for each tokenizer. In a block, x is the local value times the column's weight.
        rows: The rows of the counts to score.
        norm: How a block's factor is chosen: NO_NORM, JOINT_LENGTH, OWN_LENGTH, KNOWN_TERMS or
            ROOT_OF_SUMS.
        bias: The intercepts, of shape (n_outputs,).

    Returns:
        The scores, of shape (n_rows, n_outputs); the factors, of shape (n_blocks, n_rows); and
        each row's number of nonzero entries.
    """

class Problem:
    """The weighted training matrix, laid out for `Descent`."""

    def __init__(self, blocks: Sequence[_TrainingBlock], constant: float, /) -> None:
        """Put the blocks side by side, and then a feature with the value `constant` for the bias.

        A value is the local value, times its column's weight, times its author's scale. A shared
        column is also multiplied by the square root of its size.
        """

class LiblinearProblem:
    """The same matrix as a `Problem`, laid out for liblinear."""

    def __init__(self, blocks: Sequence[_TrainingBlock], constant: float, /) -> None:
        """Put the blocks side by side, and then a feature with the value `constant`."""

    @property
    def width(self) -> int:
        """The number of features, including the constant."""

    def addresses(self) -> NDArray[np.uintp]:
        """Return the address of each row's `feature_node` array, valid while this object lives."""

class Descent:
    """Dual coordinate descent, for the SVM with the squared hinge loss or for ridge regression."""

    def __init__(
        self, problem: Problem, targets: _Float32s, cost: float, is_regression: bool, seed: int, /
    ) -> None:
        """Start from coefficients of 0.

        Args:
            problem: The training matrix.
            targets: Of shape (n_rows, n_outputs), with at most MOST_OUTPUTS outputs. For the SVM,
                each is 1 or -1.
            cost: The weight of the loss against the penalty, which is scikit-learn's C.
            is_regression: Whether to fit ridge regression in place of the SVM.
            seed: Decides the order in which the rows are visited.
        """

    def sweep(self, tolerance: float, /) -> bool:
        """Make one pass over the rows, and return whether another is needed.

        An output stops once the root mean square of its projected gradients is within `tolerance`.
        """

    def solution(self) -> _Float32s:
        """Return the coefficients, of shape (n_features, n_outputs). The constant's come last."""
