"""Where an author's tokens lie in the text, and how they read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Posts
from microtc_cli.kernel import PLACEHOLDER, UNSPACED, shapes_of
from microtc_cli.processes import lazy
from microtc_cli.text.characters import SHAPES
from microtc_cli.text.items import Item
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Batch, Tokenizer

Places = NDArray[np.intp]

_PLACEHOLDERS = {PLACEHOLDER + item: f"<{item.name.lower()}>" for item in Item}


class Traced:
    """One author. A *code* is a character of the normalised text."""

    def __init__(self, posts: Posts, options: Normalisation) -> None:
        batch = Batch([posts], traced=True)
        self.text, self.tokens = batch.marked(options).text, batch.tokens(options)

    @lazy
    def codes(self) -> NDArray[np.uint32]:
        return self.tokens.codes()

    @lazy
    def words(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Their starts and ends among the codes."""
        return self.tokens.word_spans()

    @property
    def unspaced(self) -> NDArray[np.bool_]:
        """Which codes are letters of a script without spaces."""
        table = np.zeros(int(self.codes.max(initial=0)) + 1, bool)
        table[self.codes] = True
        for code in table.nonzero()[0].tolist():
            table[code] = code < PLACEHOLDER and shapes_of(chr(code), SHAPES) == bytes([UNSPACED])
        return table[self.codes]

    def units(self, tokenizer: Tokenizer, firsts: Places) -> tuple[NDArray[Any], NDArray[Any]]:
        """By token and by its characters or words: their starts and ends among the codes."""
        places = firsts[:, None] + np.arange(tokenizer.size) * (tokenizer.gap + 1)
        return (
            (places, places + 1)
            if tokenizer.characters
            else (self.words[0][places], self.words[1][places])
        )

    def _spell(self, start: int, end: int) -> str:
        return "".join(
            _PLACEHOLDERS.get(code) or chr(code) for code in self.codes[start:end].tolist()
        )

    def term(self, tokenizer: Tokenizer, first: int) -> str:
        """A token, from its first character or word. Characters stand in ‹ ›, so that their spaces show."""
        [starts], [ends] = self.units(tokenizer, np.array([first]))
        if tokenizer.gap:
            return " … ".join(map(self._spell, starts, ends))
        text = self._spell(starts[0], ends[-1])
        return f"‹{text}›" if tokenizer.characters else text
