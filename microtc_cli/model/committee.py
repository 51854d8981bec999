"""The kinds of member that a config's `committee` can name, as in "bayes char4"."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

from microtc_cli.features.terms import TermSpec
from microtc_cli.features.weighting import Scheme, Weighting
from microtc_cli.model.members import MemberSpec
from microtc_cli.model.term_members import BayesSpec, SvmSpec, VotesSpec
from microtc_cli.text.normalise import Outline
from microtc_cli.text.tokens import Tokenizer


def _shape_svm(feature_specs: tuple[TermSpec, ...], min_authors: float) -> SvmSpec:
    """Return an SVM that reads the outline of the text, whatever the config's text options are."""
    outlines = tuple(spec._replace(text=Outline()) for spec in feature_specs)
    return SvmSpec(outlines, min_authors, Weighting(Scheme.IDF), cost=3.0)


# Each value makes a spec from its feature specs and `min_authors`. A model file stores its members
# in the order of this table, so a new kind goes at the end.
KINDS: dict[str, Callable[..., MemberSpec]] = {
    "svm": partial(SvmSpec, weighting=Weighting(Scheme.IDF), cost=3.0),
    "soft": partial(SvmSpec, weighting=Weighting(Scheme.IDF), cost=0.1),
    "freq": partial(SvmSpec, weighting=Weighting(Scheme.FREQ), cost=10.0),
    "tfidf": partial(SvmSpec, weighting=Weighting(Scheme.TFIDF), cost=3.0),
    "blend": partial(SvmSpec, weighting=Weighting(Scheme.BLEND, 2), cost=3.0),
    "entropy": partial(SvmSpec, weighting=Weighting(Scheme.ENTROPY, 3), cost=3.0),
    "bayes": BayesSpec,
    "votes": VotesSpec,
    "shape": _shape_svm,
}

# The one member that reads no terms, and so has no tokenizer. It comes after all of `KINDS`.
STYLE_STATISTICS = "style statistics"


class MemberName(NamedTuple):
    """One entry of a config's `committee`.

    Attributes:
        kind: A key of `KINDS`, or `STYLE_STATISTICS`.
        tokenizer: What cuts the text into the member's terms. None for the style statistics.
    """

    kind: str
    tokenizer: Tokenizer | None

    @classmethod
    def parse(cls, name: str) -> Self:
        """Read a name such as "bayes char4", or raise ValueError."""
        kind, tokenizer = str.split(name)
        if f"{kind} {tokenizer}" == STYLE_STATISTICS:
            return cls(STYLE_STATISTICS, tokenizer=None)
        if kind not in KINDS:
            raise ValueError(name)
        return cls(kind, Tokenizer.parse(tokenizer))

    def __str__(self) -> str:
        """Spell the name as a config does."""
        if self.tokenizer is None:
            return self.kind
        return f"{self.kind} {self.tokenizer}"

    def sort_key(self) -> tuple[int, Tokenizer | None]:
        """Return the member's place in a committee, whatever order the config lists them in."""
        return [*KINDS, STYLE_STATISTICS].index(self.kind), self.tokenizer
