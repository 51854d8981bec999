"""Where an author's tokens lie in the text, and how they read.

A model holds only the hashes of its terms. To explain it, their text is recovered from posts.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli import kernel
from microtc_cli.arrays import Indices, Mask
from microtc_cli.data import Posts
from microtc_cli.processes import lazy
from microtc_cli.text.characters import SHAPES
from microtc_cli.text.items import Item
from microtc_cli.text.normalise import Outline, TextForm
from microtc_cli.text.tokens import Batch, Tokenizer

_NAME_OF_PLACEHOLDER = {item.placeholder: f"<{item.name.lower()}>" for item in Item}


def _is_unspaced_letter(code: int) -> bool:
    """Say whether a code is a letter of a script without spaces, such as Chinese."""
    if code >= kernel.PLACEHOLDER:
        return False
    return kernel.shapes_of(chr(code), SHAPES) == bytes([kernel.UNSPACED])


class TracedAuthor:
    """One author's normalised text, with the way back to what they wrote.

    A *code* is a character of the normalised text, or the placeholder of a grouped item.

    Attributes:
        text: The posts as they were written, joined as in `Marked.text`.
        tokens: The normalised text. Its `origins()` are the places of its codes in `text`.
    """

    def __init__(self, posts: Posts, options: TextForm) -> None:
        """Normalise one author's posts with these options."""
        batch = Batch([posts], traced=True)
        self.text = batch.marked(options).text
        self.tokens = batch.tokens(options)
        self._term_prefix = "shape " if isinstance(options, Outline) else ""

    @lazy
    def codes(self) -> NDArray[np.uint32]:
        """Return the codes of the normalised text, with the breaks around its posts."""
        return self.tokens.codes()

    @lazy
    def words(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Return where the words start and where they end among the codes, each (n_words,)."""
        return self.tokens.word_spans()

    @property
    def unspaced(self) -> Mask:
        """Which codes are letters of a script without spaces, with shape (n_codes,)."""
        # A table over the code points lets each distinct code be looked at only once.
        table_size = int(self.codes.max(initial=0)) + 1
        occurs = np.zeros(table_size, bool)
        occurs[self.codes] = True
        is_unspaced = np.zeros(table_size, bool)
        for code in np.flatnonzero(occurs).tolist():
            is_unspaced[code] = _is_unspaced_letter(code)
        return is_unspaced[self.codes]

    def codes_matching(self, other: "TracedAuthor") -> Indices:
        """For each code of another form of the same posts, count the codes here before it.

        A post's first word takes everything from the start of the post, since the other form may
        have removed what stood there.
        """
        matches = self.tokens.origins().searchsorted(other.tokens.origins())
        post_starts = np.flatnonzero(other.codes == kernel.BREAK)[:-1]
        has_codes = other.codes[post_starts + 1] != kernel.BREAK
        matches[post_starts[has_codes] + 1] = matches[post_starts[has_codes]] + 1
        return matches

    def units(self, tokenizer: Tokenizer, firsts: Indices) -> tuple[NDArray[Any], NDArray[Any]]:
        """Locate the characters or words that some tokens consist of.

        Args:
            tokenizer: The tokenizer that made the tokens.
            firsts: The number of each token's first character or word, with shape (n_tokens,).

        Returns:
            Where the units start and where they end among the codes, each with shape
            (n_tokens, tokenizer.size). An end is one past the unit's last code.
        """
        offsets = np.arange(tokenizer.size) * (tokenizer.gap + 1)
        positions = firsts[:, None] + offsets
        if tokenizer.characters:
            return positions, positions + 1
        word_starts, word_ends = self.words
        return word_starts[positions], word_ends[positions]

    def term(self, tokenizer: Tokenizer, first: int) -> str:
        """Spell the token that starts at this character or word.

        Words read as "to be", and a skip-gram as "to … or". Characters stand in angle quotes, as
        in "‹to ›", so that their spaces show. A term of an outline reads as "shape ‹Aa, a›".
        """
        [starts], [ends] = self.units(tokenizer, np.array([first]))
        if tokenizer.gap:
            words = map(self._spell, starts, ends)
            return self._term_prefix + " … ".join(words)
        text = self._spell(starts[0], ends[-1])
        return self._term_prefix + (f"‹{text}›" if tokenizer.characters else text)

    def _spell(self, start: int, end: int) -> str:
        """Turn a range of the codes into text, with a name such as `<url>` for a placeholder."""
        codes = self.codes[start:end].tolist()
        return "".join(_NAME_OF_PLACEHOLDER.get(code) or chr(code) for code in codes)
