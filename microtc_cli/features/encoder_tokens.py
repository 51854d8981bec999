"""Turning a post into the pieces of token ids that an encoder's network reads."""

import json
import math
from itertools import pairwise
from typing import Any, NamedTuple

from microtc_cli.features.encoder_settings import EncoderSettings


class _Framed(NamedTuple):
    """A post's token ids, and those that are repeated around each piece of it.

    With BERT and the prefix "query: ", `before` is `[CLS] query :` and `after` is `[SEP]`.
    """

    before: list[int]
    text: list[int]
    after: list[int]


class PieceTokenizer:
    """Cuts a post into pieces that fit a network, each with the prefix and the special tokens.

    Attributes:
        n_prefix_tokens: How many tokens at the start of a piece belong to the prefix, with the
            special tokens before it. This is 0 without a prefix.
    """

    def __init__(self, tokenizers: Any, tokenizer_json: bytes, settings: EncoderSettings) -> None:
        """Load a `tokenizer.json` with the module `tokenizers`."""
        self._tokenizer = _load_tokenizer(tokenizers, tokenizer_json)
        self._settings = settings
        self._start_ids, self._end_ids = self._special_ids()
        self._prefix_ids = self._token_ids(settings.prefix)
        self.n_prefix_tokens = len(self._start_ids + self._prefix_ids) if settings.prefix else 0

    def pieces(self, post: str) -> list[list[int]]:
        """Return the ids of each piece of a post. Most posts are one piece."""
        if self._settings.framing == "joint":
            framed = self._frame_jointly(post)
        else:
            framed = self._frame_separately(post)

        n_repeated = len(framed.before) + len(framed.after)
        room_for_text = max(self._settings.length - n_repeated, 1)
        text_pieces = _split_evenly(framed.text, room_for_text)
        return [framed.before + piece + framed.after for piece in text_pieces]

    def _frame_jointly(self, post: str) -> _Framed:
        """Tokenise the prefix and the post as one text, and then tell them apart.

        Many tokenizers make the space that ends a prefix a part of the next word. So the prefix
        is tokenised with the post, and only the tokens that the post leaves alone are repeated.
        """
        token_ids = self._token_ids(self._settings.prefix + post)
        n_shared = _count_common_start(self._prefix_ids, token_ids)
        before = self._start_ids + token_ids[:n_shared]
        return _Framed(before, text=token_ids[n_shared:], after=self._end_ids)

    def _frame_separately(self, post: str) -> _Framed:
        """Tokenise the prefix and the post as a model of 0.3.0 had them in training.

        The prefix is tokenised by itself, with its special tokens. The text goes before the last
        of those tokens, which for BERT is [SEP].
        """
        framed_prefix = self._start_ids + self._prefix_ids + self._end_ids
        text_ids = self._token_ids(post)
        if self._start_ids or self._end_ids:
            return _Framed(before=framed_prefix[:-1], text=text_ids, after=framed_prefix[-1:])
        return _Framed(before=framed_prefix, text=text_ids, after=[])

    def _token_ids(self, text: str) -> list[int]:
        """Tokenise a text, without special tokens."""
        valid_text = text.encode(errors="replace").decode()  # a lone surrogate would be refused
        if self._settings.lowercase:
            valid_text = valid_text.lower()
        return list(self._tokenizer.encode(valid_text, add_special_tokens=False).ids)

    def _special_ids(self) -> tuple[list[int], list[int]]:
        """Find the ids that the tokenizer puts before a text and after it, by framing a word.

        BERT has [CLS] and [SEP], Llama only a start token, T5 only an end token, and GPT-2 none.
        """
        word_ids = self._token_ids("a")
        framed_ids = list(self._tokenizer.encode("a").ids)
        for start in range(len(framed_ids) + 1):
            end = start + len(word_ids)
            if framed_ids[start:end] == word_ids:
                return framed_ids[:start], framed_ids[end:]
        raise ValueError("its tokenizer changes a text when it adds special tokens")


def _load_tokenizer(tokenizers: Any, tokenizer_json: bytes) -> Any:
    """Load a tokenizer that neither pads nor truncates, since long posts are cut into pieces."""
    # Versions 0.x and 1.x of the library switch these off in different ways, but read one format.
    description = json.loads(tokenizer_json) | {"padding": None, "truncation": None}
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(description, ensure_ascii=False))
    needs_compiling = hasattr(tokenizer, "compile")  # from version 1
    return tokenizer.compile() if needs_compiling else tokenizer


def _count_common_start(first_ids: list[int], second_ids: list[int]) -> int:
    """Count the tokens at the start of two lists that are the same in both."""
    n_common = 0
    for first, second in zip(first_ids, second_ids, strict=False):
        if first != second:
            break
        n_common += 1
    return n_common


def _split_evenly(token_ids: list[int], max_length: int) -> list[list[int]]:
    """Cut tokens into the fewest pieces of about equal length. No tokens give one empty piece."""
    n_tokens = len(token_ids)
    n_pieces = max(math.ceil(n_tokens / max_length), 1)
    bounds = [n_tokens * piece // n_pieces for piece in range(n_pieces + 1)]
    return [token_ids[start:end] for start, end in pairwise(bounds)]
