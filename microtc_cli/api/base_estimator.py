"""What `MicroTC` and `MicroTCRegressor` share: scikit-learn's protocol, without importing it."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from microtc_cli.api.containers import Texts, as_authors
from microtc_cli.api.inputs import PathLike, check_whole
from microtc_cli.api.profiler import Profiler
from microtc_cli.api.training import train
from microtc_cli.data import NO_LANGUAGE, Dataset, Label, LabelSet, Posts, Task
from microtc_cli.editions import Edition, is_trait_name
from microtc_cli.errors import abridged
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions
from microtc_cli.model.explain.author import Reasons, reasons
from microtc_cli.model.explain.classes import Term, telling_terms
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.manifest import Manifest

UNNAMED_TRAIT = "label"


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`. If scikit-learn is loaded, its own error is raised."""


@dataclass(frozen=True)
class OneTask:
    """One language and trait of a model.

    Attributes:
        task: The language and the trait.
        model: The trained model.
        manifest: A manifest that has an entry for the task.
        n_columns: The width of the indicator matrix that it was fitted on, or 0.
    """

    task: Task
    model: TraitModel
    manifest: Manifest
    n_columns: int = 0

    def as_profiler(self, lang: str, trait: str) -> Profiler:
        """Return a Profiler of this task alone, under another language and trait."""
        entry = self.manifest.entries[self.task]
        edition = self.manifest.edition
        if trait != self.task[1]:
            edition = Edition.custom([trait], "A trait cannot be called")
            edition = edition.with_numbers([trait] if entry.numeric else [])
            edition = edition.with_label_sets([trait] if entry.multi_label else [])
        manifest = replace(self.manifest, edition=edition, languages={lang: {trait: entry}})
        return Profiler(manifest, {lang: {trait: self.model}})


@dataclass(kw_only=True, eq=False, repr=False)
class BaseEstimator:
    """The parameters and methods of both estimators. `MicroTC` explains the parameters."""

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
    encoder_prefix: str | None = None
    encoder_revision: str | None = None
    seed: int = 0

    _estimator_type: ClassVar[str] = ""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name.

        Args:
            deep: Has no effect, since no parameter is an estimator.
        """
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Set parameters by name, and return the estimator.

        Args:
            **params: Any of the constructor's keywords.
        """
        known = self.get_params()
        unknown = params.keys() - known.keys()
        if unknown:
            raise ValueError(
                f"Unknown parameter {abridged(unknown)}. The parameters are {', '.join(known)}."
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        """Show the parameters that differ from their defaults."""
        changed = []
        for field in fields(self):
            value = repr(getattr(self, field.name))  # as text, since arrays do not compare
            if value != repr(field.default):
                changed.append(f"{field.name}={value}")
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        """Tell scikit-learn whether `fit` has been called."""
        return "_one_task" in vars(self)

    def __sklearn_tags__(self) -> Any:
        """Tell scikit-learn what kind of estimator this is, and that it takes strings."""
        from sklearn import utils

        is_classifier = self._estimator_type == "classifier"
        return utils.Tags(
            estimator_type=self._estimator_type,
            target_tags=utils.TargetTags(required=True),
            input_tags=utils.InputTags(two_d_array=False, string=True),
            classifier_tags=utils.ClassifierTags(multi_label=True) if is_classifier else None,
            regressor_tags=None if is_classifier else utils.RegressorTags(),
        )

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn that `score` takes `sample_weight`."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    @property
    def _fitted(self) -> OneTask:
        """The fitted model. Asking for it before `fit` raises NotFittedError."""
        if not self.__sklearn_is_fitted__():
            # Whoever catches scikit-learn's error has imported it.
            exceptions = sys.modules.get("sklearn.exceptions")
            error = exceptions.NotFittedError if exceptions else NotFittedError
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._one_task

    @_fitted.setter
    def _fitted(self, one_task: OneTask) -> None:
        self._one_task = one_task

    def _train(self, authors: Sequence[Posts], labels: Sequence[Label | None], y: Any) -> OneTask:
        """Train on labels that are already clean. A Series `y` gives the trait its name."""
        n_distinct = len(set(labels) - {None})
        if n_distinct < 2:
            raise ValueError(
                f"The labels have {n_distinct} class(es) or number(s). At least two are needed."
            )
        trait = _name_of(y)
        numeric_traits = [trait] if self._estimator_type == "regressor" else []
        multi_label_traits = [trait] if isinstance(labels[0], LabelSet) else []
        edition = Edition.custom([trait]).with_numbers(numeric_traits)
        data = Dataset(
            ids=[""] * len(authors),
            langs=[NO_LANGUAGE] * len(authors),
            texts=authors,
            labels={trait: labels},
            edition=edition.with_label_sets(multi_label_traits),
            categorical=[trait],
        )
        profiler = train(data, self._config(), estimate=False, seed=self.seed, jobs=1)
        model = profiler.languages[NO_LANGUAGE][trait]
        return OneTask((NO_LANGUAGE, trait), model, profiler.manifest)

    def _config(self) -> dict[str, Any]:
        """Return the parameters that were given, as a config."""
        config = {}
        for key, value in self.get_params().items():
            if value is None or key == "seed":
                continue
            # A grid search hands over tuples, and numpy's arrays and numbers.
            is_foreign_type = isinstance(value, tuple | np.generic | np.ndarray)
            config[key] = np.asarray(value).tolist() if is_foreign_type else value
        return config

    def explain(self, texts: Texts, top: int = 20) -> dict[str | int, list[Term]]:
        """List, for each class, the terms in these texts that speak most for it.

        Args:
            texts: Authors, as for `predict`. The model holds only hashes, so the terms' text comes
                from them.
            top: The number of terms in each list.

        Returns:
            The terms by class. For a number, the lists are "higher" and "lower".
        """
        check_whole("top", top, 1)
        model = self._fitted.model
        by_class = telling_terms(as_authors(texts), {"": model}, top)[""]
        names: Iterable[str | int] = model.integer_classes or by_class.keys()
        return dict(zip(names, by_class.values(), strict=True))

    def explain_author(self, posts: str | Iterable[str], top: int = 20) -> Reasons:
        """Give one author's answer, the terms for and against it, and the most telling posts.

        Args:
            posts: The author's posts, or one string.
            top: The number of terms in each list.
        """
        check_whole("top", top, 1)
        [author] = as_authors([posts])
        return reasons(author, self._fitted.model, top)

    def save(self, path: PathLike, *, lang: str | None = None, trait: str | None = None) -> None:
        """Write a model file, which `load` and the command line can read.

        Args:
            path: The file.
            lang: The model's language. By default it serves any.
            trait: The trait's name. By default that of the Series of labels, or "label".
        """
        fitted_lang, fitted_trait = self._fitted.task
        [lang] = ReadOptions(lang=lang or fitted_lang).lang
        self._fitted.as_profiler(lang, trait_name(trait or fitted_trait)).save(path)


def _name_of(labels: Any) -> str:
    """Return a trait's name from that of a Series, if it has one that can serve."""
    name = getattr(labels, "name", None)
    if isinstance(name, str) and is_trait_name(trait_name(name)):
        return trait_name(name)
    return UNNAMED_TRAIT
