"""A trained model, and the one path from posts to its answers.

    posts → features → `TraitModel.score_members` → `TraitModel.decide` → class scores

`predict`, the estimators and cross-validation all take this path.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import FeatureSpec, Featuriser, batches_for, transform_batch
from microtc_cli.model.combiners import Calibrator, Combiner, decide
from microtc_cli.model.config import Config
from microtc_cli.model.drift import DriftDetector, WordMoments
from microtc_cli.model.fingerprint import Fingerprint
from microtc_cli.model.label_combiners import LabelCalibrators, LabelMargins
from microtc_cli.model.members import FeaturesBySpec, Member, MemberOutput
from microtc_cli.model.scores import ClassScores, MemberScores
from microtc_cli.processes import lazy


@dataclass(frozen=True, eq=False)
class TraitModel:
    """The trained model of one language and trait.

    Attributes:
        config: The config as it was trained, without any member that had to be left out.
        classes: The names of the classes. A numeric trait has none.
        featurisers: What turns posts into the features that the model reads.
        members: The members, with the main SVM first.
        combiner: What turns the members' scores into one answer.
        drift_detector: What notices text unlike that of the training, if the model has one.
        fingerprint: What recognises the training authors, if the model has it.
        median_length: The median training author's number of characters, or 0 if it is not known.
        integer_classes: The classes as integers, if an estimator was given its labels so.
    """

    config: Config
    classes: tuple[str, ...]
    featurisers: Mapping[FeatureSpec, Featuriser]
    members: Sequence[Member]
    combiner: Combiner
    drift_detector: DriftDetector | None = None
    fingerprint: Fingerprint | None = None
    median_length: int = 0
    integer_classes: tuple[int, ...] = ()

    @property
    def is_numeric(self) -> bool:
        """Whether the answer is a number."""
        return not self.classes

    @property
    def is_multi_label(self) -> bool:
        """Whether the answer is a set of labels."""
        return isinstance(self.combiner, LabelCalibrators | LabelMargins)

    @property
    def calibrator(self) -> Calibrator | None:
        """The combiner, if it gives probabilities of classes that exclude one another."""
        return self.combiner if isinstance(self.combiner, Calibrator) else None

    @lazy
    def word_counts(self) -> FeatureSpec:
        """The spec of the features that the drift detector reads."""
        return self.config.words

    def score_members(self, features: FeaturesBySpec, rows: Indices) -> MemberScores:
        """Let every member score these rows of the features."""
        outputs = [member.score(features, rows) for member in self.members]
        return self.stack_outputs(outputs, features, rows)

    def stack_outputs(
        self, outputs: Sequence[MemberOutput], features: FeaturesBySpec, rows: Indices
    ) -> MemberScores:
        """Put members' outputs side by side, with all else that the combiner needs to know."""
        member_scores = MemberScores.stack(outputs, len(self.classes))
        if self.drift_detector is None:
            return member_scores
        foreign = self.drift_detector.is_foreign(features[self.word_counts], rows)
        return member_scores._replace(foreign=foreign)

    def decide(self, member_scores: MemberScores) -> ClassScores:
        """Turn the members' scores into answers, under the model's own prior."""
        return decide(member_scores, self.combiner, self.config.prior)

    def answer(self, authors: Iterable[Posts]) -> ClassScores:
        """Answer for each author alone, from their posts."""
        [member_scores] = score_authors(authors, {"any trait": self}).by_trait.values()
        return self.decide(member_scores)


class ScoredAuthors(NamedTuple):
    """The result of `score_authors`.

    Attributes:
        by_trait: The members' scores in each model.
        word_moments: The authors' use of the common words, for each drift detector's features.
        trained_on: For each author, whether the models were trained on them, if that was asked.
    """

    by_trait: dict[str, MemberScores]
    word_moments: dict[FeatureSpec, WordMoments]
    trained_on: list[bool]


def score_authors(
    authors: Iterable[Posts],
    models: Mapping[str, TraitModel],
    *,
    count_words: bool = False,
    fingerprint: Fingerprint | None = None,
) -> ScoredAuthors:
    """Score authors with the models of one language, which share the work on common features.

    Args:
        authors: Each author's posts.
        models: The models by their traits.
        count_words: Whether to gather what the drift detectors need to judge a whole run.
        fingerprint: What recognises the training authors, if they are to be looked for.
    """
    featurisers: dict[FeatureSpec, Featuriser] = {}
    word_moments = {}
    for model in models.values():
        featurisers.update(model.featurisers)
        if count_words and model.drift_detector:
            word_moments[model.word_counts] = WordMoments.zeros()

    parts_by_trait: dict[str, list[MemberScores]] = {trait: [] for trait in models}
    trained_on: list[bool] = []
    for batch in batches_for(authors, featurisers):
        rows = np.arange(len(batch.authors))
        features = transform_batch(batch, featurisers)
        for trait, model in models.items():
            parts_by_trait[trait].append(model.score_members(features, rows))
        for spec in word_moments:
            word_moments[spec] += WordMoments.of(features[spec], rows)
        if fingerprint:
            trained_on += fingerprint.recognises(batch).tolist()

    by_trait = {}
    for trait, model in models.items():
        parts = parts_by_trait[trait] or [
            MemberScores.empty(len(model.classes), len(model.members))
        ]
        by_trait[trait] = MemberScores.concatenate(parts)
    return ScoredAuthors(by_trait, word_moments, trained_on)
