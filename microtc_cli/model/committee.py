"""The kinds of member that a config's `committee` can name, as in "bayes char4"."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

from microtc_cli.features.weighting import Scheme, Weighting
from microtc_cli.model.members import MemberSpec
from microtc_cli.model.term_members import BayesSpec, SvmSpec, VotesSpec
from microtc_cli.text.tokens import Tokenizer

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
}


class MemberName(NamedTuple):
    """One entry of a config's `committee`."""

    kind: str
    tokenizer: Tokenizer

    @classmethod
    def parse(cls, name: str) -> Self:
        """Read a name such as "bayes char4", or raise ValueError."""
        kind, tokenizer = str.split(name)
        if kind not in KINDS:
            raise ValueError(name)
        return cls(kind, Tokenizer.parse(tokenizer))

    def __str__(self) -> str:
        """Spell the name as a config does."""
        return f"{self.kind} {self.tokenizer}"

    def sort_key(self) -> tuple[int, Tokenizer]:
        """Return the member's place in a committee, whatever order the config lists them in."""
        return list(KINDS).index(self.kind), self.tokenizer
