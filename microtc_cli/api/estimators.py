"""One language and trait of a Profiler, in scikit-learn's manner, without depending on it."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.api.answering import serving
from microtc_cli.api.containers import Texts, as_authors, as_classes, as_numbers
from microtc_cli.api.inputs import PathLike, check_whole
from microtc_cli.api.profiler import Profiler
from microtc_cli.api.training import train
from microtc_cli.arrays import Floats
from microtc_cli.data import NO_LANGUAGE, Dataset, Label, Posts, clean_label, spellings
from microtc_cli.editions import Edition, is_trait_name
from microtc_cli.errors import UsageError, abridged
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.config import PLAIN
from microtc_cli.model.explain import Reasons, Term, reasons, telling_terms

_UNNAMED = "label"


class NotFittedError(ValueError, AttributeError):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator:
    """The keywords are the config's keys. None stands for a key that the config leaves out."""

    hashtags: str | None = None
    numbers: str | None = None
    urls: str | None = None
    users: str | None = None
    emoticons: str | None = None
    lowercase: bool | None = None
    strip_diacritics: bool | None = None
    squeeze_repeats: bool | None = None
    strip_punctuation: bool | None = None
    tokenizers: Sequence[str] | None = None
    weighting: str | None = None
    min_authors: float | None = None
    cost: float | None = None
    encoder: str | None = None
    encoder_limit: int | None = None
    seed: int = 0

    _estimator_type = ""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(
                f"Unknown parameter {abridged(unknown)}. The parameters are {', '.join(self.get_params())}."
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        given = [
            field.name
            for field in fields(self)
            if repr(getattr(self, field.name)) != repr(field.default)
        ]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "_profiler" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        kind, inputs = self._estimator_type, utils.InputTags(two_d_array=False, string=True)
        own = {f"{kind}_tags": getattr(utils, f"{kind.capitalize()}Tags")()}
        return utils.Tags(kind, utils.TargetTags(True), input_tags=inputs, **own)

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    @property
    def _classifier(self) -> Classifier:
        if not self.__sklearn_is_fitted__():  # whoever catches scikit-learn's error has imported it
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._profiler.languages[self._task[0]][self._task[1]]

    def _keep(
        self, profiler: Profiler, task: tuple[str, str], lang: str, trait: str, **changes: Any
    ) -> Self:
        """One task of the profiler, under this language and trait."""
        entry, classifier = (
            profiler.manifest.languages[task[0]][task[1]],
            profiler.languages[task[0]][task[1]],
        )
        manifest = replace(profiler.manifest, languages={lang: {trait: entry}})
        if trait != task[1]:
            manifest.edition = Edition.custom([trait], "A trait cannot be called").with_numbers(
                [trait] * entry.numeric
            )
        self._profiler: Profiler = Profiler(
            manifest, {lang: {trait: replace(classifier, **changes)}}
        )
        self._task: tuple[str, str] = lang, trait
        return self

    def _fit(
        self,
        authors: Sequence[Posts],
        labels: Sequence[Label | None],
        given: object,
        integers: dict[str, int],
    ) -> Self:
        def plain(value: Any) -> Any:  # a grid search hands over tuples and numpy's numbers
            return (
                np.asarray(value).tolist()
                if isinstance(value, tuple | np.generic | np.ndarray)
                else value
            )

        if len(found := set(labels) - {None}) < 2:
            raise ValueError(
                f"The labels have {len(found)} class(es) or number(s). At least two are needed."
            )
        table = {
            key: plain(value)
            for key, value in self.get_params().items()
            if value is not None and key != "seed"
        }
        name = trait_name(named) if isinstance(named := getattr(given, "name", None), str) else ""
        task = lang, trait = NO_LANGUAGE, name if is_trait_name(name) else _UNNAMED
        edition = Edition.custom([trait]).with_numbers(
            [trait] * (self._estimator_type == "regressor")
        )
        ids, langs = [""] * len(authors), [lang] * len(authors)
        data = Dataset(ids, langs, authors, {trait: labels}, edition=edition, categorical=[trait])
        profiler = train(data, table, estimate=False, seed=self.seed, jobs=1)
        classes = profiler.languages[lang][trait].classes
        return self._keep(
            profiler, task, *task, integers=tuple(integers[name] for name in classes if integers)
        )

    def explain(self, texts: Texts, top: int = 20) -> dict[str | int, list[Term]]:
        """For each class, the terms in these texts that speak most for it."""
        check_whole("top", top, 1)
        found = telling_terms(as_authors(texts), {"": (classifier := self._classifier)}, top)[""]
        return dict(zip(classifier.integers or classifier.classes, found.values(), strict=True))

    def explain_author(self, posts: str | Iterable[str], top: int = 20) -> Reasons:
        """One author's answer, the terms for and against it, and the most telling posts."""
        check_whole("top", top, 1)
        return reasons(as_authors([posts])[0], self._classifier, top)

    def save(self, path: PathLike, *, lang: str | None = None, trait: str | None = None) -> None:
        """Writes a model file for the command line. Without a language, the model serves any."""
        _ = self._classifier
        names = ReadOptions(lang=lang or self._task[0]).lang[0], trait_name(trait or self._task[1])
        _Estimator()._keep(self._profiler, self._task, *names)._profiler.save(path)


def _labelled(answers: Any, truth: Sequence[Any], weights: Any) -> tuple[Any, Any, Any]:
    rows = [row for row, label in enumerate(truth) if label is not None]
    return (
        answers[rows],
        [truth[row] for row in rows],
        None if weights is None else np.asarray(weights)[rows],
    )


@dataclass(kw_only=True, eq=False, repr=False)
class MicroTC(_Estimator):
    """Classifies authors. An author is a list of posts, or one string."""

    committee: Sequence[str] | None = None
    calibrate: bool | None = None
    prior: str | None = None

    _estimator_type = "classifier"

    def fit(self, X: Texts, y: Iterable[str | int | None]) -> Self:
        """An author whose label is None or NaN is left out."""
        uses = Counter(values := as_classes(y, len(authors := as_authors(X))))
        cleaned = {value: clean_label(str(value)) for value in uses if value is not None}
        spelt = spellings(Counter(cleaned[value] for value in values if value is not None))
        labels = [None if value is None else spelt[cleaned[value]] for value in values]
        return self._fit(
            authors,
            labels,
            y,
            {name: value for value, name in cleaned.items() if isinstance(value, int)},
        )

    @property
    def _labels(self) -> NDArray[Any]:
        """The classes in the classifier's own order."""
        return np.array(self._classifier.integers or self._classifier.classes)

    @property
    def classes_(self) -> NDArray[Any]:
        return np.sort(self._labels)

    def predict(self, X: Texts) -> NDArray[Any]:
        return np.asarray(self._labels[self._classifier.decide(as_authors(X)).scores.argmax(1)])

    @property
    def predict_proba(self) -> Callable[[Texts], Floats]:
        """Probabilities by author, in the order of `classes_`. An uncalibrated model has no such attribute."""
        if not (
            self._classifier.head if self.__sklearn_is_fitted__() else self.calibrate is not False
        ):
            raise AttributeError(
                "This model has no probabilities. Fit it again, with calibrate=True."
            )

        def predict_proba(X: Texts) -> Floats:
            return np.asarray(self._classifier.decide(as_authors(X)).probabilities)[
                :, self._labels.argsort()
            ]

        return predict_proba

    def decision_function(self, X: Texts) -> Floats:
        """The scores by author and class; with two classes, those of `classes_[1]` alone."""
        scores = self._classifier.decide(as_authors(X)).scores[:, self._labels.argsort()]
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def score(self, X: Texts, y: Iterable[str | int | None], sample_weight: Any = None) -> float:
        """The accuracy on the authors who have a label."""
        answers, truth, weights = _labelled(
            found := self.predict(X), as_classes(y, len(found)), sample_weight
        )
        pairs = zip(answers.tolist(), truth, strict=True)
        right = [
            ours == label or str(ours).casefold() == clean_label(str(label)).casefold()
            for ours, label in pairs
        ]
        return float(np.average(right, weights=weights))


@dataclass(kw_only=True, eq=False, repr=False)
class MicroTCRegressor(_Estimator):
    """Learns a number for each author, by ridge regression."""

    _estimator_type = "regressor"

    def fit(self, X: Texts, y: Iterable[float | None]) -> Self:
        """An author whose number is None or NaN is left out."""
        return self._fit(authors := as_authors(X), as_numbers(y, len(authors)), y, {})

    def predict(self, X: Texts) -> Floats:
        scores = self._classifier.decide(as_authors(X)).scores[:, 0]
        limit = (
            next(
                own.limit
                for own in self._profiler.manifest.edition.traits
                if own.name == self._task[1]
            )
            or np.inf
        )
        return scores.clip(-limit, limit)

    def score(self, X: Texts, y: Iterable[float | None], sample_weight: Any = None) -> float:
        """R², on the authors who have a number. Against a constant truth it is 1 or 0, as in scikit-learn."""
        answers, truth, weights = _labelled(
            found := self.predict(X), as_numbers(y, len(found)), sample_weight
        )
        error = np.average((answers - truth) ** 2, weights=weights)
        spread = np.average(
            (np.array(truth) - np.average(truth, weights=weights)) ** 2, weights=weights
        )
        return float(1 - error / spread if np.ptp(truth) else error == 0)


def load(
    path: PathLike, *, lang: str | None = None, trait: str | None = None
) -> MicroTC | MicroTCRegressor:
    """One language and trait of a model file. Each may be left out where the file has only one."""
    chosen, profiler = ReadOptions(lang=lang or NO_LANGUAGE, trait=trait or ()), Profiler.load(path)
    if not (own := serving(profiler.languages, chosen.lang[0])):
        raise UsageError(
            f"{path} has no language {lang}. Choose --lang from {abridged(profiler.languages)}."
        )
    traits = list(entries := profiler.manifest.languages[own])
    name, *others = traits if traits == [_UNNAMED] else chosen.trait or traits
    if others or name not in traits:
        raise UsageError(
            f"{path} has {f'no trait {trait}' if trait else 'several traits'}. Choose --trait from {abridged(traits)}."
        )
    table, numeric = entries[name].config, entries[name].numeric
    estimator = (
        MicroTCRegressor(**{key: table[key] for key in table.keys() - PLAIN})
        if numeric
        else MicroTC(**table)
    )
    return estimator._keep(profiler, (own, name), own, name)
