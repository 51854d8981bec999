"""Telling the user that a run is unlike the training text, and in which words."""

from collections.abc import Iterable, Sequence

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.data import Posts
from microtc_cli.errors import Message, Option
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.features.terms import TermSpec, Vocabulary
from microtc_cli.model.drift import N_WORDS
from microtc_cli.model.explain.spelling import find_texts, hash_of_column
from microtc_cli.model.inference import TraitModel
from microtc_cli.wording import language_prefix

_N_NAMED = 4  # words in each direction
_N_CANDIDATES = 12  # since a word that the run never uses cannot be named
_REMEMBERED_CHARACTERS = 300_000
_LONGEST_REMEMBERED_POST = 5000

_LABEL_A_SAMPLE = "label 100 to 200 of these authors, whom `microtc sample` draws"


class CommonWords:
    """Names a model's commonest words, from their hashes and the first posts of a run."""

    def __init__(self, models: Iterable[TraitModel]) -> None:
        """Note the hashes of the words that the models' drift detectors count."""
        self._hashes: dict[FeatureSpec, list[int]] = {}
        for model in models:
            vocabulary = model.featurisers.get(model.word_counts)
            if isinstance(vocabulary, Vocabulary):
                self._hashes[model.word_counts] = hash_of_column(vocabulary)[:N_WORDS].tolist()
        self._posts: list[str] = []
        self._room = _REMEMBERED_CHARACTERS

    def remember(self, texts: Sequence[Posts]) -> None:
        """Keep these authors' posts, until enough text has been kept."""
        for posts in texts:
            for post in posts:
                if self._room <= 0:
                    return
                self._posts.append(post[:_LONGEST_REMEMBERED_POST])
                self._room -= 1 + len(self._posts[-1])

    def describe(self, spec: FeatureSpec, differences: Floats) -> str:
        """Name the words that differ most, in brackets, or return nothing if none can be named."""
        phrases = []
        for heading, sizes in [("commoner", differences), ("rarer", -differences)]:
            words = self._largest(spec, sizes)
            if words:
                phrases.append(f"{heading} here: {', '.join(map(repr, words))}")
        return f" ({'; '.join(phrases)})" if phrases else ""

    def _largest(self, spec: FeatureSpec, sizes: Floats) -> list[str]:
        """Return the text of the words with the largest positive sizes."""
        assert isinstance(spec, TermSpec), "a drift detector counts terms"
        hashes = self._hashes[spec]
        by_size = np.argsort(-sizes[: len(hashes)], kind="stable")[:_N_CANDIDATES].tolist()
        wanted = [(spec, hashes[column]) for column in by_size if sizes[column] > 0]
        texts = find_texts([self._posts], wanted)
        return [texts[word] for word in wanted if word in texts][:_N_NAMED]


def probabilities_are_lowered(title: str, words: str, before: float, after: float) -> Message:
    """Explain the drift correction. `before` and `after` are the answers' mean probabilities."""
    return Message(
        f"{title}: these posts use other words than the training text{words}, and the answers "
        f"lean to some classes. So their mean probability is lowered from {before:.2f} to "
        f"{after:.2f}, which changes no answer. For better answers, {_LABEL_A_SAMPLE}, and give "
        "them to ",
        Option("calibrate_on"),
        ". If you know the classes' shares, you can use ",
        Option("adapt", True),
        " with ",
        Option("prior"),
        " instead. ",
        Option("no_drift_check", True),
        " turns this correction off.",
    )


def shares_are_unsound(lang: str, words: str, was_wanted_as_prior: bool) -> Message:
    """Explain why a run has no share estimate, and how to get one."""
    fallback = " The answers assume the model's own shares." if was_wanted_as_prior else ""
    return Message(
        f"{language_prefix(lang)}these posts use other words than the training text{words}, so "
        f"the model alone cannot estimate the classes' shares.{fallback} To measure them, "
        f"{_LABEL_A_SAMPLE}, and run `microtc shares`."
    )
