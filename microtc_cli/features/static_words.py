"""From posts to words, and from words to the token ids of a pretrained tokenizer.

The tokenizers of static vectors make no token that spans two words. So each distinct word is
tokenised only once, which is several times as fast as tokenising every post.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from struct import pack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.errors import DataError
from microtc_cli.features.pretrained import import_encoder_library
from microtc_cli.kernel import BREAK, PLACEHOLDER
from microtc_cli.text.normalise import Handling, Normalisation
from microtc_cli.text.tokens import Batch

ID_BYTES = 4  # a token id is packed as an int32

_MAX_CACHED_WORDS = 300_000  # about 50 MB

# In characters. A longer run without spaces is tokenised in pieces, because the library would
# start threads for it. It is not cached either, since it will hardly come again.
_MAX_WORD_LENGTH = 1000


def words_by_author(batch: Batch, options: Normalisation) -> Iterator[list[str]]:
    """Yield each author's words: the text between spaces, without links and grouped items.

    Capitals are kept, because the tokenizer knows whether its vectors want them.
    """
    codes = batch.tokens(options._replace(lowercase=False, urls=Handling.REMOVE)).codes()
    is_break = codes == BREAK
    spaced = np.where(is_break | (codes >= PLACEHOLDER), np.uint32(ord(" ")), codes)
    text = spaced.tobytes().decode("utf-32-le", "replace")

    first_posts = np.cumsum([0, *map(len, batch.authors)])
    bounds = np.flatnonzero(is_break)[first_posts].tolist()
    for start, end in pairwise(bounds):
        yield text[start:end].split()


class WordTokenizer(dict[str, bytes]):
    """Maps any word to its packed token ids, and remembers them. Threads may share it.

    It is a dict so that a known word is looked up without running any Python code.
    """

    def __init__(self, tokenizer_json: bytes, n_tokens: int) -> None:
        """Load a tokenizer for a table with `n_tokens` rows.

        Raises:
            DataError: If the library is missing, or the tokenizer does not fit the table.
        """
        tokenizers = import_encoder_library("tokenizers")
        try:
            self._tokenizer = _load_tokenizer(tokenizers, tokenizer_json)
            # A byte-level tokenizer takes the space before a word for a part of that word.
            needs_space = self._encode("a b") != self._encode("a") + self._encode("b")
        except Exception as error:  # the library has no class for its errors
            raise DataError(f"its encoder cannot be opened ({error}).") from None
        self._before_word = " " if needs_space else ""
        self._n_tokens = n_tokens

    def __missing__(self, word: str) -> bytes:
        """Tokenise a word that is not in the cache."""
        if len(word) > _MAX_WORD_LENGTH:
            starts = range(0, len(word), _MAX_WORD_LENGTH)
            return b"".join(self._pack(word[start : start + _MAX_WORD_LENGTH]) for start in starts)
        if len(self) >= _MAX_CACHED_WORDS:
            self.clear()
        packed = self._pack(word)
        self[word] = packed
        return packed

    def packed_ids(self, words: Iterable[str]) -> bytes:
        """Return the token ids of these words, one after another."""
        return b"".join(map(self.__getitem__, words))

    def unpack(self, packed: bytes) -> NDArray[np.int32]:
        """Turn packed ids into an array, and check that each has a row in the table."""
        token_ids = np.frombuffer(packed, np.int32)
        if token_ids.max(initial=0) >= self._n_tokens:
            raise DataError("its encoder has more tokens than vectors.")
        return token_ids

    def _pack(self, word: str) -> bytes:
        """Tokenise a word as it would be inside a text."""
        token_ids = self._encode(self._before_word + word)
        return pack(f"{len(token_ids)}i", *token_ids)

    def _encode(self, text: str) -> list[int]:
        """Run the tokenizer on one text. Its batch calls would start a thread for each core."""
        token_ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return token_ids


def _load_tokenizer(tokenizers: Any, tokenizer_json: bytes) -> Any:
    """Load a tokenizer that neither pads nor truncates, with version 0 or 1 of the library."""
    tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json.decode())
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = None
        tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
