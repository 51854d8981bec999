"""One language and trait of a model, in scikit-learn's manner."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.api.base_estimator import UNNAMED_TRAIT, BaseEstimator, OneTask
from microtc_cli.api.containers import (
    Texts,
    as_authors,
    as_classes,
    as_indicators,
    as_numbers,
    is_indicator_matrix,
)
from microtc_cli.api.inputs import PathLike
from microtc_cli.api.languages import serving_language
from microtc_cli.api.profiler import Profiler
from microtc_cli.arrays import Floats
from microtc_cli.data import NO_LANGUAGE, Posts, clean_label, spellings
from microtc_cli.errors import Option, UsageError, abridged
from microtc_cli.formats.options import ReadOptions
from microtc_cli.model.config import PLAIN
from microtc_cli.run_table import label_sets

_SCORE_OF_AN_UNSEEN_LABEL = -100.0  # finite, since scikit-learn's metrics refuse infinity


@dataclass(kw_only=True, eq=False, repr=False)
class MicroTC(BaseEstimator):
    """Classifies authors, on one core. An author is a list of posts, or one string.

    The model is a *committee*: an ensemble of a main SVM and other linear *members*. The parameters
    are a config's keys, which docs/config.md describes in full. None leaves a key at its default.

    Args:
        hashtags: What to do with hashtags: "keep", "group" into one placeholder, or "remove".
        numbers: The same for numbers.
        urls: The same for URLs.
        users: The same for @names.
        emoticons: The same for emoticons and emoji.
        lowercase: Whether to fold the case.
        strip_diacritics: Whether to drop accents and vowel marks.
        squeeze_repeats: Whether a run of one character becomes one.
        strip_punctuation: Whether to drop punctuation.
        tokenizers: What the main SVM reads, such as `["word1", "char4"]`. Giving this or
            `weighting` asks for that SVM without a committee, unless `committee` is given too.
        weighting: "freq", "tfidf", "idf", "entropy+B" or "blend+B", where B is a number.
        min_authors: How many training authors must use a term. Below 1, it is a share of them.
        cost: The main SVM's C.
        encoder: "wordllama", or the name or folder of an encoder, which becomes a member.
        encoder_limit: How many characters of each author a transformer reads.
        encoder_prefix: What a transformer reads before each post, such as "query: ".
        encoder_revision: The encoder's branch, tag or commit on the hub.
        seed: The same data, parameters and seed give the same model.
        committee: The other members, such as `["svm word1", "bayes char4"]`.
        calibrate: Whether to fit probabilities. False gives the main SVM alone.
        prior: The class shares that answers assume: "training" or "equal".
    """

    committee: Sequence[str] | None = None
    calibrate: bool | None = None
    prior: str | None = None

    _estimator_type: ClassVar[str] = "classifier"

    def fit(self, X: Texts, y: Iterable[str | int | None]) -> Self:
        """Train the model, and return the estimator.

        Args:
            X: The authors, each a list of posts or one string.
            y: Their classes, as strings or integers. None or NaN leaves an author out. Strings
                that differ only in case are one class. For several labels, an indicator matrix
                of 0 and 1, shape (n_authors, n_labels). The answers are then such a matrix too.
        """
        authors = as_authors(X)
        if is_indicator_matrix(y):
            self._fitted = self._fit_indicators(authors, y)
            return self

        given = as_classes(y, len(authors))
        names = {label: clean_label(str(label)) for label in set(given) if label is not None}
        usual_spelling = spellings(Counter(names[label] for label in given if label is not None))
        labels = [None if label is None else usual_spelling[names[label]] for label in given]
        fitted = self._train(authors, labels, y)

        integer_by_name = {name: label for label, name in names.items() if isinstance(label, int)}
        if integer_by_name:
            integers = tuple(integer_by_name[name] for name in fitted.model.classes)
            fitted = replace(fitted, model=replace(fitted.model, integer_classes=integers))
        self._fitted = fitted
        return self

    def _fit_indicators(self, authors: Sequence[Posts], y: Any) -> OneTask:
        """Train on an indicator matrix. As in scikit-learn, its labels are its columns' numbers."""
        has_label = as_indicators(y, len(authors))
        names = [str(column) for column in range(has_label.shape[1])]
        labels = label_sets(names, has_label).tolist()
        fitted = self._train(authors, labels, y)
        columns = tuple(int(name) for name in fitted.model.classes)
        model = replace(fitted.model, integer_classes=columns)
        return replace(fitted, model=model, n_columns=len(names))

    def _in_order_of_classes(self, by_model_class: Floats, fill: float) -> Floats:
        """Put the model's columns in the order of `classes_`.

        `fill` stands for a column of an indicator matrix in which no training author had a 1.
        """
        in_order = np.full((len(by_model_class), len(self.classes_)), fill)
        in_order[:, self.classes_.searchsorted(self._model_classes)] = by_model_class
        return in_order

    @property
    def _model_classes(self) -> NDArray[Any]:
        """The classes in the model's own order, which ignores case and sorts integers as text."""
        model = self._fitted.model
        return np.array(model.integer_classes or model.classes)

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes, sorted."""
        if self._fitted.n_columns:
            return np.arange(self._fitted.n_columns)
        return np.sort(self._model_classes)

    def predict(self, X: Texts) -> NDArray[Any]:
        """Return each author's class, or their row of 0 and 1. It depends on no other author.

        Args:
            X: The authors, each a list of posts or one string.
        """
        if self._fitted.model.is_multi_label:
            return (self.decision_function(X) >= 0).astype(int)
        scores = self._fitted.model.answer(as_authors(X)).scores
        return np.asarray(self._model_classes[scores.argmax(axis=1)])

    @property
    def predict_proba(self) -> Callable[[Texts], Floats]:
        """`predict_proba(X)` returns probabilities by author and class, in the order of `classes_`.

        With `calibrate=False` this attribute is absent, which is how scikit-learn tells.
        """
        has_probabilities = self.calibrate is not False
        if self.__sklearn_is_fitted__():
            has_probabilities = self._fitted.model.config.calibrate
        if not has_probabilities:
            raise AttributeError(
                "This model has no probabilities. Fit it again, with calibrate=True."
            )

        def predict_proba(X: Texts) -> Floats:
            """Return the probabilities of the authors `X`, shape (n_authors, n_classes)."""
            probabilities = self._fitted.model.answer(as_authors(X)).probabilities
            return self._in_order_of_classes(np.asarray(probabilities), fill=0.0)

        return predict_proba

    def decision_function(self, X: Texts) -> Floats:
        """Return the scores by author and class. With two classes, only those of `classes_[1]`.

        With several labels, an author gets those whose score is at least 0.

        Args:
            X: The authors, each a list of posts or one string.
        """
        scores = self._fitted.model.answer(as_authors(X)).scores
        scores = self._in_order_of_classes(scores, fill=_SCORE_OF_AN_UNSEEN_LABEL)
        is_binary = scores.shape[1] == 2 and not self._fitted.model.is_multi_label
        return scores[:, 1] if is_binary else scores

    def score(self, X: Texts, y: Iterable[str | int | None], sample_weight: Any = None) -> float:
        """Return the accuracy on the authors who have a label.

        With several labels, an answer is right only if all of them are, as in scikit-learn.

        Args:
            X: The authors, each a list of posts or one string.
            y: Their true classes.
            sample_weight: How much each author counts. By default all count alike.
        """
        if self._fitted.model.is_multi_label:
            given = self.predict(X)
            are_all_right = (given == as_indicators(y, len(given))).all(axis=1)
            return float(np.average(are_all_right, weights=sample_weight))

        answers = self.predict(X).tolist()
        truth = as_classes(y, len(answers))
        rows = _labelled_rows(truth)
        is_right = [_is_same_class(answers[row], truth[row]) for row in rows]
        return float(np.average(is_right, weights=_weights_at(sample_weight, rows)))


@dataclass(kw_only=True, eq=False, repr=False)
class MicroTCRegressor(BaseEstimator):
    """Learns a number for each author, by ridge regression on the terms of their posts.

    The parameters are a config's keys, which docs/config.md describes in full. None leaves a key
    at its default.

    Args:
        hashtags: What to do with hashtags: "keep", "group" into one placeholder, or "remove".
        numbers: The same for numbers.
        urls: The same for URLs.
        users: The same for @names.
        emoticons: The same for emoticons and emoji.
        lowercase: Whether to fold the case.
        strip_diacritics: Whether to drop accents and vowel marks.
        squeeze_repeats: Whether a run of one character becomes one.
        strip_punctuation: Whether to drop punctuation.
        tokenizers: The terms to read, such as `["word1", "char4"]`.
        weighting: "freq", "tfidf" or "idf".
        min_authors: How many training authors must use a term. Below 1, it is a share of them.
        cost: The weight of the squared errors against the penalty.
        encoder: "wordllama", or the name or folder of an encoder, whose answer is mixed in.
        encoder_limit: How many characters of each author a transformer reads.
        encoder_prefix: What a transformer reads before each post, such as "query: ".
        encoder_revision: The encoder's branch, tag or commit on the hub.
        seed: The same data, parameters and seed give the same model.
    """

    _estimator_type: ClassVar[str] = "regressor"

    def fit(self, X: Texts, y: Iterable[float | None]) -> Self:
        """Train the model, and return the estimator.

        Args:
            X: The authors, each a list of posts or one string.
            y: Their numbers. None or NaN leaves an author out.
        """
        authors = as_authors(X)
        self._fitted = self._train(authors, as_numbers(y, len(authors)), y)
        return self

    def predict(self, X: Texts) -> Floats:
        """Return each author's number.

        Args:
            X: The authors, each a list of posts or one string.
        """
        numbers = self._fitted.model.answer(as_authors(X)).scores[:, 0]
        _, trait_name = self._fitted.task
        for trait in self._fitted.manifest.edition.traits:
            if trait.name == trait_name and trait.limit:  # as PAN 2015's scales have
                return numbers.clip(-trait.limit, trait.limit)
        return numbers

    def score(self, X: Texts, y: Iterable[float | None], sample_weight: Any = None) -> float:
        """Return R² on the authors who have a number. For a constant truth it is 1 or 0.

        Args:
            X: The authors, each a list of posts or one string.
            y: Their true numbers.
            sample_weight: How much each author counts. By default all count alike.
        """
        answers = self.predict(X)
        numbers = as_numbers(y, len(answers))
        rows = _labelled_rows(numbers)
        truth = np.array([numbers[row] for row in rows])
        weights = _weights_at(sample_weight, rows)

        squared_error = np.average((answers[rows] - truth) ** 2, weights=weights)
        if not np.ptp(truth):
            return float(squared_error == 0)
        variance = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
        return float(1 - squared_error / variance)


def _labelled_rows(labels: Sequence[Any]) -> list[int]:
    """Return the rows that have a label."""
    return [row for row, label in enumerate(labels) if label is not None]


def _weights_at(sample_weight: Any, rows: list[int]) -> NDArray[Any] | None:
    """Return the weights of these rows, or None if no weights were given."""
    return None if sample_weight is None else np.asarray(sample_weight)[rows]


def _is_same_class(answer: Any, label: Any) -> bool:
    """Compare an answer with a true label, whatever that one's case and spacing."""
    return bool(answer == label) or str(answer).casefold() == clean_label(str(label)).casefold()


def load(
    path: PathLike, *, lang: str | None = None, trait: str | None = None
) -> MicroTC | MicroTCRegressor:
    """Open one language and trait of a model file as a fitted estimator.

    Args:
        path: The model file.
        lang: The language. It may be left out if the file has only one.
        trait: The trait. It may be left out if the language has only one.

    Returns:
        A MicroTC, or for a number a MicroTCRegressor, with the parameters of its training.

    Raises:
        FileNotFoundError: If the path does not exist.
        ValueError: If the file is damaged, or lacks the language or the trait.
    """
    chosen = ReadOptions(lang=lang or NO_LANGUAGE, trait=trait or ())
    profiler = Profiler.load(path)
    language = serving_language(profiler.languages, chosen.lang[0])
    if not language:
        raise UsageError(
            f"{path} has no language {lang}. Choose ",
            Option("lang"),
            f" from {abridged(profiler.languages)}.",
        )
    entries = profiler.manifest.languages[language]
    name = _choose_trait(path, list(entries), chosen.trait)

    config = entries[name].config
    seed = profiler.manifest.seed or 0  # a model from before 0.3.0 does not say
    estimator: MicroTC | MicroTCRegressor
    if entries[name].numeric:
        classifier_only = PLAIN.keys()  # the committee, the calibrator and the prior
        settings = {key: value for key, value in config.items() if key not in classifier_only}
        estimator = MicroTCRegressor(**settings, seed=seed)
    else:
        estimator = MicroTC(**config, seed=seed)
    model = profiler.languages[language][name]
    estimator._fitted = OneTask((language, name), model, profiler.manifest)
    return estimator


def _choose_trait(path: PathLike, traits: list[str], asked: Sequence[str]) -> str:
    """Return the trait that was asked for, or the only one. An unnamed trait serves for any."""
    if traits == [UNNAMED_TRAIT] or (len(traits) == 1 and not asked):
        return traits[0]
    if len(asked) == 1 and asked[0] in traits:
        return asked[0]
    problem = f"no trait {abridged(asked)}" if asked else "several traits"
    raise UsageError(
        f"{path} has {problem}. Choose ", Option("trait"), f" from {abridged(traits)}."
    )
