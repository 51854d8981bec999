"""Finding the text of terms, of which a model holds only hashes, in posts that use them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Posts
from microtc_cli.features.terms import TermSpec, Vocabulary
from microtc_cli.text.spans import TracedAuthor

_POSTS_AT_ONCE = 200


def hash_of_column(vocabulary: Vocabulary) -> NDArray[np.uint64]:
    """Return the hash of each column's term."""
    hashes = np.zeros(vocabulary.width, np.uint64)
    hashes[vocabulary.columns] = vocabulary.terms
    return hashes


def find_texts(
    authors: Iterable[Posts], wanted: Collection[tuple[TermSpec, int]]
) -> dict[tuple[TermSpec, int], str]:
    """Find the text of each hash, in the first posts that use it. An unused hash is left out."""
    missing: dict[TermSpec, set[int]] = defaultdict(set)
    for spec, term_hash in wanted:
        missing[spec].add(term_hash)

    texts = {}
    for posts in _in_small_parts(authors):
        specs = [spec for spec in missing if missing[spec]]
        if not specs:
            break
        traced_by_options = {
            text: TracedAuthor(posts, text) for text in {spec.text for spec in specs}
        }
        for spec in specs:
            traced = traced_by_options[spec.text]
            hashes, starts = traced.tokens.windows(spec.tokenizer.window)
            is_missing = np.isin(hashes, np.array(list(missing[spec]), np.uint64), kind="sort")
            for term_hash in set(hashes[is_missing].tolist()):
                first_use = starts[(hashes == term_hash).argmax()]
                texts[spec, term_hash] = traced.term(spec.tokenizer, first_use)
                missing[spec].remove(term_hash)
    return texts


def _in_small_parts(authors: Iterable[Posts]) -> Iterator[Posts]:
    """Yield each author's posts a few at a time, which bounds the memory of tracing them."""
    for posts in authors:
        for start in range(0, len(posts), _POSTS_AT_ONCE):
            yield posts[start : start + _POSTS_AT_ONCE]
