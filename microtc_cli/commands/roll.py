"""Which authors of a corpus a model can serve: what `predict` and `explain` share."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from microtc_cli.data import NO_LANGUAGE, Author, Posts
from microtc_cli.errors import DataError, UsageError, by_cause, some
from microtc_cli.formats.corpus import Corpus, no_text
from microtc_cli.formats.modelfile import Model

log = logging.getLogger(__name__)


@dataclass
class Roll:
    """Who went through the model, in order and without their posts, and who could not."""

    authors: list[Author] = field(default_factory=list)
    posts: list[int] = field(default_factory=list)  # how many each had
    failed: list[tuple[Author, str]] = field(default_factory=list)

    def call(self, authors: Iterable[Author]) -> Iterator[Posts]:
        for author in authors:
            self.authors.append(replace(author, posts=()))
            self.posts.append(len(list(filter(str.strip, author.posts))))
            yield author.posts

    def check(self, corpus: Corpus) -> None:
        if not self.authors and not self.failed:
            raise DataError(f"{corpus.path} has no authors to answer. Check -i and --lang.")
        silent = [author.id for author, posts in zip(self.authors, self.posts, strict=True) if not posts]
        if len(silent) == len(self.authors) > 1 and not self.failed:
            raise no_text(corpus.path)
        if silent:
            log.warning(f"{len(silent)} author(s) have no text, so their answers are blind guesses: {some(silent)}.")

    @property
    def languages(self) -> set[str]:
        return {author.lang or "" for author in self.authors}

    @property
    def problems(self) -> list[str]:
        return by_cause((author.source, cause) for author, cause in self.failed)


def by_language(corpus: Corpus, model: Model, roll: Roll, label: str) -> Iterator[tuple[str, Iterator[Author]]]:
    """Stretches of usable authors, each with the model's language that serves them. The others go on the roll."""
    only, wanted = model.serving(NO_LANGUAGE), corpus.selection.lang
    unnamed = corpus.columns or not (corpus.is_xml or all(shelf.lang for shelf in corpus.shelves))
    if (wanted or unnamed) and not model.serving(wanted or NO_LANGUAGE):
        cause = f"has no language {wanted}" if wanted else "has several languages"
        raise UsageError(f"{model.path} {cause}. Choose --lang from {some(model.classes)}.")

    def usable() -> Iterator[Author]:
        for author in corpus.authors(label, only):
            if wanted and author.lang not in (wanted, None):
                continue
            if author.problem or not model.serving(author.lang):
                cause = author.problem or f"the model has no language {author.lang}, only {some(model.classes)}"
                roll.failed.append((replace(author, posts=()), cause))
            else:
                yield author

    return groupby(usable(), key=lambda author: model.serving(author.lang) or "")
