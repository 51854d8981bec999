"""Estimators in scikit-learn's manner, without depending on it."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.api.inputs import PathLike, Texts, as_authors, as_classes, as_numbers
from microtc_cli.data import NO_LANGUAGE, Label, Posts
from microtc_cli.editions import Edition, is_trait_name
from microtc_cli.errors import UsageError, some
from microtc_cli.features.weighting import Floats
from microtc_cli.files import check_output
from microtc_cli.formats.modelfile import model_file, open_model, write_model
from microtc_cli.formats.selection import Layout, Selection, trait_name
from microtc_cli.model.classifier import Classifier, Decisions
from microtc_cli.model.config import PLAIN, Config, for_numbers
from microtc_cli.model.explain import Reasons, Term, reasons, telling_terms
from microtc_cli.model.fit import fit

log = logging.getLogger(__name__)

_UNNAMED = "label"


class NotFittedError(ValueError, AttributeError):
    pass


def _checked(top: int) -> int:
    if top < 1:
        raise ValueError(f"top cannot be {top!r}. Use a whole number, 1 or more.")
    return top


@dataclass(frozen=True)
class _Fitted:
    """A classifier, and what a model file says about it."""

    classifier: Classifier
    lang: str
    trait: str
    edition: Edition
    layout: Layout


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
    min_authors: int | None = None
    cost: float | None = None
    seed: int = 0

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"Unknown parameter {some(unknown)}. The parameters are {', '.join(self.get_params())}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        given = [field.name for field in fields(self) if repr(getattr(self, field.name)) != repr(field.default)]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    @property
    def _model(self) -> _Fitted:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._fitted

    def _table(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:  # a grid search hands over tuples and numpy's numbers
            return np.asarray(value).tolist() if isinstance(value, tuple | np.generic | np.ndarray) else value

        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed < 2**31:
            raise ValueError(f"seed cannot be {self.seed!r}. Use a whole number, 0 or more.")
        return {key: plain(value) for key, value in self.get_params().items() if value is not None and key != "seed"}

    def _fit(self, authors: Sequence[Posts], labels: Sequence[Label | None], config: Config) -> Classifier:
        [fitted] = fit(authors, {"": labels}, {"": config}, int(self.seed)).values()
        for note in fitted.notes:
            log.warning(note)
        return fitted.classifier

    def _keep(self, classifier: Classifier, labels: object) -> Self:
        name = trait_name(named) if isinstance(named := getattr(labels, "name", None), str) else ""
        trait = name if is_trait_name(name) else _UNNAMED
        self._fitted: _Fitted = _Fitted(classifier, NO_LANGUAGE, trait, Edition.custom([trait]), Layout())
        return self

    def explain(self, texts: Texts, top: int = 20) -> dict[str | int, list[Term]]:
        """For each class, the terms in these texts that speak most for it."""
        classifier = self._model.classifier
        found = telling_terms(as_authors(texts), {"": classifier}, _checked(top))[""]
        return dict(zip(classifier.integers or classifier.classes, found.values(), strict=True))

    def explain_author(self, posts: str | Iterable[str], top: int = 20) -> Reasons:
        """One author's answer, the terms for and against it, and the most telling posts."""
        return reasons(as_authors([posts])[0], self._model.classifier, _checked(top))

    def save(self, path: PathLike, *, lang: str | None = None, trait: str | None = None) -> None:
        """Writes a model file for the command line. Without a language, the model serves any."""
        model, chosen = self._model, Selection(langs=[lang] if lang else [], traits=[trait] if trait else [])
        if chosen.traits and chosen.traits != [model.trait]:
            model = replace(
                model, trait=chosen.traits[0], edition=Edition.custom(chosen.traits, "A trait cannot be called")
            )
        if model.classifier.numeric:
            model = replace(model, edition=model.edition.with_numbers([model.trait]))
        check_output(path := model_file(Path(path)), [])
        write_model(path, model.edition, model.layout, [(chosen.lang or model.lang, {model.trait: model.classifier})])


@dataclass(kw_only=True, eq=False, repr=False)
class MicroTC(_Estimator):
    """Classifies authors. An author is a list of posts, or one string."""

    committee: Sequence[str] | None = None
    calibrate: bool | None = None
    prior: str | None = None

    _estimator_type = "classifier"

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        inputs = utils.InputTags(two_d_array=False, string=True)
        return utils.Tags(
            "classifier", utils.TargetTags(True), classifier_tags=utils.ClassifierTags(), input_tags=inputs
        )

    def fit(self, texts: Texts, labels: Iterable[str | int | None]) -> Self:
        """An author whose label is None or NaN is left out."""
        config, authors = Config().updated(self._table(), "MicroTC"), as_authors(texts)
        values = as_classes(labels, len(authors))
        if len(classes := set(values) - {None}) < 2:
            raise ValueError(f"The labels have {len(classes)} class(es). At least two are needed.")
        written = [None if value is None else str(value) for value in values]
        classifier = self._fit(authors, written, config)
        integers = {str(value): value for value in classes if isinstance(value, int)}
        return self._keep(
            replace(classifier, integers=tuple(integers[name] for name in classifier.classes if integers)), labels
        )

    @property
    def _labels(self) -> NDArray[Any]:
        """The classes in the classifier's own order."""
        return np.array(self._model.classifier.integers or self._model.classifier.classes)

    @property
    def classes_(self) -> NDArray[Any]:
        return np.sort(self._labels)

    def _decide(self, texts: Texts) -> Decisions:
        return self._model.classifier.decide(as_authors(texts))

    def predict(self, texts: Texts) -> NDArray[Any]:
        return np.asarray(self._labels[self._decide(texts).scores.argmax(1)])

    @property
    def predict_proba(self) -> Callable[[Texts], Floats]:
        """Probabilities by author, in the order of `classes_`. An uncalibrated model has no such attribute."""
        if not (self._model.classifier.head if self.__sklearn_is_fitted__() else self.calibrate is not False):
            raise AttributeError("This model has no probabilities. Fit it again, with calibrate=True.")

        def predict_proba(texts: Texts) -> Floats:
            return np.asarray(self._decide(texts).probabilities)[:, self._labels.argsort()]

        return predict_proba

    def decision_function(self, texts: Texts) -> Floats:
        """The scores by author and class; with two classes, those of `classes_[1]` alone."""
        scores = self._decide(texts).scores[:, self._labels.argsort()]
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def score(self, texts: Texts, labels: Iterable[str | int | None]) -> float:
        """The accuracy on the authors who have a label."""
        answers = self.predict(texts).tolist()
        pairs = zip(answers, as_classes(labels, len(answers)), strict=True)
        return float(np.mean([str(answer) == str(label) for answer, label in pairs if label is not None]))


@dataclass(kw_only=True, eq=False, repr=False)
class MicroTCRegressor(_Estimator):
    """Learns a number for each author, by ridge regression."""

    _estimator_type = "regressor"

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        inputs = utils.InputTags(two_d_array=False, string=True)
        return utils.Tags("regressor", utils.TargetTags(True), regressor_tags=utils.RegressorTags(), input_tags=inputs)

    def fit(self, texts: Texts, numbers: Iterable[float | None]) -> Self:
        """An author whose number is None or NaN is left out."""
        config, authors = for_numbers(self._table(), "MicroTCRegressor"), as_authors(texts)
        if len(set(values := as_numbers(numbers, len(authors))) - {None}) < 2:
            raise ValueError("At least two different numbers are needed.")
        return self._keep(self._fit(authors, values, config), numbers)

    def predict(self, texts: Texts) -> Floats:
        model = self._model
        limit = next((own.limit for own in model.edition.traits if own.name == model.trait), None) or np.inf
        return model.classifier.decide(as_authors(texts)).scores[:, 0].clip(-limit, limit)

    def score(self, texts: Texts, numbers: Iterable[float | None]) -> float:
        """R², on the authors who have a number."""
        answers = self.predict(texts)
        truth = np.array(as_numbers(numbers, len(answers)), float)
        return float(1 - np.nanmean((answers - truth) ** 2) / np.nanvar(truth))


def load(path: PathLike, *, lang: str | None = None, trait: str | None = None) -> MicroTC | MicroTCRegressor:
    """One language and trait of a model file. Each may be left out where the file has only one."""
    chosen = Selection(langs=[lang] if lang else [], traits=[trait] if trait else [])
    Path(path).stat()
    with open_model(Path(path)) as model:
        if not (own := model.serving(chosen.lang or NO_LANGUAGE)):
            cause = f"no language {lang}" if lang else "several languages"
            raise UsageError(f"{path} has {cause}. Choose lang= from {some(model.classes)}.")
        traits = list(model.classes[own])
        wanted = traits if traits == [_UNNAMED] else chosen.traits or traits
        if len(wanted) > 1 or wanted[0] not in traits:
            cause = f"no trait {trait}" if trait else "several traits"
            raise UsageError(f"{path} has {cause}. Choose trait= from {some(traits)}.")
        classifier = model.load(own, wanted)[wanted[0]]
    table = classifier.config.table()
    own_keys = {key: value for key, value in table.items() if key not in PLAIN}
    estimator = MicroTCRegressor(**own_keys) if classifier.numeric else MicroTC(**table)
    estimator._fitted = _Fitted(classifier, own, wanted[0], model.edition, model.layout)
    return estimator
