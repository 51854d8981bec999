"""Members that sum over an author's terms: SVMs, naive Bayes, and votes.

They all score alike. Each term adds its local value (a function of its count), times its weight,
times its coefficient. The sum is multiplied by one factor for the author, and the bias is added.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from microtc_cli import kernel
from microtc_cli.arrays import Indices, Mask, Values
from microtc_cli.errors import DataError
from microtc_cli.features.weighting import Scheme, Weighting, column_sizes, memberships, presence
from microtc_cli.model import solvers
from microtc_cli.model.members import (
    Block,
    FeaturesBySpec,
    FitSettings,
    Member,
    MemberOutput,
    MemberSpec,
)
from microtc_cli.model.rounding import rounded
from microtc_cli.model.targets import MultiLabelTarget, SignTarget, Target

# This weighting's local value is 1 wherever a term is used. Its term weights are never fitted.
PRESENCE = Weighting(Scheme.ENTROPY, 0)

_LAPLACE_SMOOTHING = 1  # added to every document frequency


@dataclass(frozen=True)
class TermMemberSpec(MemberSpec):
    """A member that reads counts of terms, with one block for each tokenizer.

    Attributes:
        min_authors: A term counts only if this many training authors use it. Below 1, it is a
            share of the training authors.
        weighting: How counts become coordinates.
    """

    min_authors: float
    weighting: Weighting = PRESENCE

    @property
    def title(self) -> str:
        """What a message calls the member."""
        return "a committee"

    @property
    @abstractmethod
    def norm(self) -> int:
        """The kernel's code for the factor that an author's sum is multiplied by."""

    def min_document_frequency(self, n_authors: int) -> float:
        """Return how many of so many training authors must use a term."""
        if self.min_authors >= 1:
            return self.min_authors
        return max(self.min_authors * n_authors, 2)

    def n_features(self, features: FeaturesBySpec) -> int:
        """Return the number of columns in the counts."""
        return sum(features[spec].width for spec in self.feature_specs)

    def fit(self, features: FeaturesBySpec, target: Target, settings: FitSettings) -> Member:
        """Fit the member, and round its large tables if the settings ask for that."""
        member = self._fit_unrounded(features, target, settings)
        if settings.round_from is None:
            return member
        blocks = [
            rounded(block) if block.coefficients.size >= settings.round_from else block
            for block in member.blocks
        ]
        return replace(member, blocks=blocks)

    @abstractmethod
    def _fit_unrounded(
        self, features: FeaturesBySpec, target: Target, settings: FitSettings
    ) -> Member:
        """Fit the member at full precision."""

    def score(self, member: Member, features: FeaturesBySpec, rows: Indices) -> MemberOutput:
        """Sum over each author's terms, in the kernel."""
        blocks = []
        for spec, block in zip(self.feature_specs, member.blocks, strict=True):
            counts = features[spec]
            local_values = self.weighting.values(counts)
            blocks.append((counts, local_values, block.weights, block.coefficients))
        scores, factors, known_terms = kernel.score(blocks, rows, self.norm, member.bias)
        return MemberOutput(scores, factors, known_terms)


@dataclass(frozen=True)
class SvmSpec(TermMemberSpec):
    """A linear SVM on weighted terms. For a number, it is ridge regression on the same vectors.

    Attributes:
        cost: The SVM's C.
    """

    cost: float = 1.0

    @property
    def prior_weight(self) -> float:
        """The unit of all prior weights."""
        return 1.0

    @property
    def copies_features(self) -> bool:
        """True, since the solver works on a weighted copy of the counts."""
        return True

    @property
    def norm(self) -> int:
        """The weighting's way to scale a vector."""
        return self.weighting.norm

    def training_vectors(self, features: FeaturesBySpec, target: Target) -> list[solvers.Vectors]:
        """Fit the term weights, and return the training authors' vectors for each tokenizer."""
        min_frequency = self.min_document_frequency(len(target))
        blocks = []
        for spec in self.feature_specs:
            weights = self.weighting.fit(features[spec], target.rows, target.values, min_frequency)
            no_coefficients = np.empty((len(weights), 0), np.float32)
            blocks.append(Block(weights, no_coefficients))

        # Scoring with no coefficients gives just the factors that scale each author's vector.
        unfitted = Member(self, blocks, np.empty(0))
        scales = unfitted.score(features, target.rows).factors.astype(np.float32)

        vectors = []
        for spec, block, scale in zip(self.feature_specs, blocks, scales, strict=True):
            counts = self.weighting.view(features[spec], target.rows)
            vectors.append(solvers.Vectors(counts, block.weights, scale))
        return vectors

    def _fit_unrounded(
        self, features: FeaturesBySpec, target: Target, settings: FitSettings
    ) -> Member:
        """Fit an SVM for classes, or ridge regression for a number."""
        vectors = self.training_vectors(features, target)
        if not isinstance(target, SignTarget):
            numbers = target.regression_targets()[:, 0]
            mean = numbers.mean()
            solution = solvers.fit_ridge(vectors, numbers - mean, self.cost, settings.seed)
            member = self._member(features, vectors, solution)
            return replace(member, bias=member.bias + mean)

        member = self._member(features, vectors, self._solve(vectors, target, settings))
        if settings.bias_stride is None:
            return member
        sample = target.subset(np.arange(0, len(target), settings.bias_stride))
        scores = member.score(features, sample.rows).scores
        sample_cost = self.cost * len(target) / len(sample)
        shift = solvers.best_bias_shift(scores, member.bias, sample, sample_cost)
        return replace(member, bias=member.bias + shift)

    def _solve(
        self, vectors: list[solvers.Vectors], target: SignTarget, settings: FitSettings
    ) -> Values:
        """Solve the SVM, and return its coefficients with the bias in the last row."""
        tolerance = settings.member_tolerance
        return solvers.fit_kernel_svm(vectors, target, self.cost, settings.seed, tolerance)

    def _member(
        self, features: FeaturesBySpec, vectors: list[solvers.Vectors], solution: Values
    ) -> Member:
        """Cut a solver's solution into one block for each tokenizer, and the bias."""
        if not np.isfinite(solution).all():
            raise DataError(
                f"The weights overflow, with cost = {self.cost:g}. "
                "Use a cost, and any numbers, nearer to 1."
            )
        blocks = []
        start = 0
        for spec, part in zip(self.feature_specs, vectors, strict=True):
            coefficients = solution[start : start + len(part.weights)]
            start += len(part.weights)
            if len(features[spec].shared_sizes()):
                # The solver saw a column that k terms share as one term of √k times the size.
                coefficients /= np.sqrt(column_sizes(features[spec]))[:, None]
            blocks.append(Block(part.weights, coefficients))
        return Member(self, blocks, solution[-1].astype(np.float64))


@dataclass(frozen=True)
class MainSvmSpec(SvmSpec):
    """The SVM that a config's own settings describe. It is every model's first member."""

    @property
    def title(self) -> str:
        """What a message calls the member."""
        return "the main SVM"

    @property
    def prior_weight(self) -> float:
        """More than any other SVM, since it reads several tokenizers."""
        return 2.5

    @property
    def uncalibrated_weight(self) -> float | None:
        """The margins of two classes lie at ±1, and are taken for log-odds of ±4."""
        return 2.0

    def _solve(
        self, vectors: list[solvers.Vectors], target: SignTarget, settings: FitSettings
    ) -> Values:
        """Solve the SVM with the solver that the settings choose."""
        # Only the kernel's solver fits all of an author's labels in one pass.
        if settings.liblinear_tolerance is None or isinstance(target, MultiLabelTarget):
            tolerance = settings.main_tolerance
            return solvers.fit_kernel_svm(vectors, target, self.cost, settings.seed, tolerance)
        tolerance = settings.liblinear_tolerance
        return solvers.fit_liblinear_svm(vectors, target, self.cost, settings.seed, tolerance)


@dataclass(frozen=True)
class CountingSpec(TermMemberSpec):
    """A member whose coefficients follow from how many authors of each class use a term."""

    @property
    def prior_weight(self) -> float:
        """Nothing: such a member counts only as far as the out-of-fold scores speak for it."""
        return 0.0

    def _fit_unrounded(
        self, features: FeaturesBySpec, target: Target, settings: FitSettings
    ) -> Member:
        """Count the document frequencies by class, and turn them into coefficients."""
        [spec] = self.feature_specs
        min_frequency = self.min_document_frequency(len(target))
        if isinstance(target, MultiLabelTarget):
            block = self._label_block(features[spec], target, min_frequency)
        else:
            block = self._class_block(features[spec], target, min_frequency)
        return Member(self, [block], np.zeros(target.n_outputs))

    def _class_block(self, counts: kernel.Counts, target: Target, min_frequency: float) -> Block:
        """Set the classes against one another."""
        uses = presence(counts, target.rows)
        frequencies = np.ascontiguousarray(uses.class_sums(target.values, len(target.classes)).T)
        is_kept = frequencies.sum(axis=0) >= min_frequency
        frequencies += _LAPLACE_SMOOTHING

        by_class = self._coefficients(frequencies, is_kept)
        coefficients = np.ascontiguousarray(by_class[: target.n_outputs].T)
        return Block(is_kept.astype(np.float32), coefficients)

    def _label_block(self, counts: kernel.Counts, target: Target, min_frequency: float) -> Block:
        """Set the authors who have each label against those who lack it."""
        rows, labels = memberships(target.rows, target.values)
        by_label = presence(counts, rows).class_sums(labels, target.n_outputs + 1)
        overall = presence(counts, target.rows).usage()[:, 0]
        is_kept = overall >= min_frequency

        coefficients = np.empty((counts.width, target.n_outputs), np.float32)
        for label in range(target.n_outputs):
            with_label = by_label[:, label]
            frequencies = np.stack([with_label, overall - with_label]) + _LAPLACE_SMOOTHING
            coefficients[:, label] = self._coefficients(frequencies, is_kept)[0]
        return Block(is_kept.astype(np.float32), coefficients)

    @abstractmethod
    def _coefficients(self, frequencies: Values, is_kept: Mask) -> Values:
        """Turn smoothed document frequencies, shape (n_classes, n_terms), into coefficients."""


@dataclass(frozen=True)
class BayesSpec(CountingSpec):
    """Naive Bayes on the presence of terms, as a mean over the author's known terms."""

    @property
    def norm(self) -> int:
        """Divide by the number of known terms."""
        return kernel.KNOWN_TERMS

    def _coefficients(self, frequencies: Values, is_kept: Mask) -> Values:
        """Return each term's log-likelihood in each class, less its mean over the classes."""
        class_totals = (frequencies * is_kept).sum(axis=1, keepdims=True, dtype=np.float64)
        class_totals = np.maximum(class_totals, 1).astype(np.float32)
        log_likelihoods: Values = np.log(frequencies / class_totals)
        log_likelihoods -= log_likelihoods.mean(axis=0)
        return log_likelihoods


@dataclass(frozen=True)
class VotesSpec(CountingSpec):
    """Each term votes for the classes that use it most, the louder the more lopsided it is."""

    @property
    def norm(self) -> int:
        """Divide by the root of the summed sizes of the scores."""
        return kernel.ROOT_OF_SUMS

    def _coefficients(self, frequencies: Values, is_kept: Mask) -> Values:
        """Return each class's excess share of a term, times the term's squared information."""
        n_classes = len(frequencies)
        shares = frequencies / frequencies.sum(axis=0)
        information = (shares * np.log2(shares * n_classes)).sum(axis=0)
        votes: Values = (shares - 1 / n_classes) * information**2
        return votes
