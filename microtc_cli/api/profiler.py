"""A trained model of every language and trait."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from microtc_cli.api.answering import answer, classifier_scores
from microtc_cli.api.inputs import (
    Names,
    PathLike,
    as_location,
    check_whole,
    open_unlabelled,
)
from microtc_cli.api.labelled_sample import Sheet
from microtc_cli.api.languages import only_language, served_authors, serving_language
from microtc_cli.api.predictions import Predictions
from microtc_cli.api.unlabelled import Authors, Unlabelled, users_column
from microtc_cli.data import Dataset, Posts, cell_text, concatenate, has_text, no_text
from microtc_cli.editions import Edition
from microtc_cli.errors import DataError, Option, UsageError, abridged, warn
from microtc_cli.files import check_outputs
from microtc_cli.formats.headings import clean_id, trait_name
from microtc_cli.formats.options import ReadOptions, as_names
from microtc_cli.formats.sources import Source
from microtc_cli.model.config import Prior
from microtc_cli.model.explain.author import Reasons, reasons, reasons_by_label
from microtc_cli.model.explain.classes import telling_terms
from microtc_cli.model.explain.named import has_transformer
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.manifest import Manifest
from microtc_cli.model.modelfile import (
    ModelFile,
    ModelsByLanguage,
    is_model,
    model_file,
    write_model,
)
from microtc_cli.model.priors import ESTIMATE, AskedPrior, parse_prior
from microtc_cli.model.run import RunOptions
from microtc_cli.reports.explanation import Explanation
from microtc_cli.reports.model_info import describe_expectations, describe_model, model_info
from microtc_cli.run_table import check_kept_names, choose_labels
from microtc_cli.wording import unit_of, with_language


class Profiler:
    """A trained model of every language and trait. `train` and `Profiler.load` return one.

    Printing it shows what `microtc info` shows.
    """

    def __init__(self, manifest: Manifest, languages: ModelsByLanguage) -> None:
        """Join the description of a model and its trait models, by language and trait."""
        self.manifest = manifest
        self.languages = languages

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a model that `save` or `microtc train` wrote.

        Args:
            path: The model file, or a folder that holds `model.microtc`.

        Raises:
            FileNotFoundError: If the path does not exist.
            ValueError: If the file is damaged, or is no model.
        """
        return cls.open_file(as_location(path))

    @classmethod
    def open_file(cls, path: Path) -> Self:
        """Open a model for a command, where a missing file is a DataError with advice."""
        file = ModelFile(path)
        return cls(file.manifest, file)

    def save(self, path: PathLike) -> None:
        """Write the model to one file.

        Args:
            path: The file, or an existing folder to put `model.microtc` in. An earlier model is
                replaced, but no other kind of file.
        """
        file = model_file(Path(path))
        check_outputs([(file, is_model)])
        write_model(file, self.manifest, self.languages)

    @property
    def info(self) -> dict[str, Any]:
        """What `microtc info --json` prints. None stands for what an older model does not say."""
        return model_info(self.manifest)

    @property
    def estimates(self) -> str:
        """The table of expected accuracies that `microtc train` prints."""
        return describe_expectations(self.manifest)

    def __repr__(self) -> str:
        """Describe the model's languages, traits, classes and configs."""
        return describe_model(self.manifest)

    def predict(
        self,
        data: Authors,
        *,
        prior: AskedPrior = None,
        adapt: bool = False,
        shares: bool = False,
        no_drift_check: bool = False,
        calibrate_on: PathLike | Any | None = None,
        keep: Names = (),
        edition: str | int | None = None,
        jobs: int = 1,
        id: str | None = None,
        no_id: bool = False,
        id_from_file: bool = False,
        text: str | Sequence[str] | None = None,
        split: str | None = None,
        columns: Names | None = None,
        lang: Names | None = None,
        folders: str | None = None,
        encoding: str | None = None,
    ) -> Predictions:
        """Answer for each author.

        The keywords from `id` on say how to read a path or a frame. By default its columns are
        taken as those of the training corpus were.

        Args:
            data: A Dataset, a path or a data frame. A list of paths or frames is pooled.
            prior: The class shares that the answers assume: "training", "equal", "estimate" for
                those that this run suggests, or a dict such as `{"female": 0.3}`. By default the
                model's own.
            adapt: For another genre, move the answers until they fit the shares of `prior`.
            shares: Also estimate each class's share of these authors.
            no_drift_check: Answer for every author alone. By default the probabilities are lowered
                if the posts as a whole are of another genre than the training's.
            calibrate_on: The path or data frame of a random sample's ids and labels, such as a
                filled sheet from `sample`. They fit the answers and probabilities to this corpus.
            keep: Columns of the corpus to copy into the answers. Where one varies within an
                author, its different values are joined by semicolons. The column of posts gives
                an author's posts, with one on each line.
            edition: The year of the PAN edition whose labels the answers should have.
            jobs: The number of cores to use.
            id: The heading of the authors' ids.
            no_id: Take each row for an author.
            id_from_file: Take each table of a folder for one author, whose id is its name.
            text: The heading of the posts, or a list of headings whose cells make one post.
            split: The text between the posts of one cell.
            columns: The headings of a table that has no header.
            lang: The languages to read from a folder, or the language of a table.
            folders: The name of a trait, if the corpus has a folder for each of its classes.
            encoding: The encoding of tables and text files. By default UTF-8.

        Returns:
            The answers. Authors who could not be answered are in its `problems`.

        Raises:
            ValueError: If the corpus cannot be read, or an option does not fit the model.
        """
        check_whole("jobs", jobs, 1)
        classes = {name for entry in self.manifest.entries.values() for name in entry.classes}
        prior = parse_prior(prior, classes, adapt=adapt)
        options = RunOptions(
            prior,
            adapt,
            shares,
            drift_check=not no_drift_check,
            recalibrate=calibrate_on is not None,
        )
        _check_independent_answers(options)
        _check_one_source_of_shares(options)
        self._check_has_probabilities(options)
        reading = ReadOptions(
            id=id,
            no_id=no_id,
            id_from_file=id_from_file,
            text=as_names(text),
            split=split,
            columns=columns,
            lang=lang or (),
            folders=folders,
            encoding=encoding,
        )
        sheet = None if calibrate_on is None else Sheet.open(calibrate_on, reading)
        kept_names = [trait_name(name) for name in as_names(keep)]
        check_kept_names(kept_names, [trait for _, trait in self.manifest.entries])
        strata = [sheet.sampled_by] if sheet and sheet.sampled_by else []
        corpus = self._unlabelled(data, reading)
        kept_posts = list(filter(corpus.is_column_of_posts, kept_names))
        kept_columns = [name for name in kept_names if name not in kept_posts]
        stream = corpus.batches(
            [*kept_columns, *strata], with_lengths=sheet is not None, posts_as=kept_posts
        )
        authors, run = answer(stream, self.languages, self._edition(edition), options, jobs, sheet)
        if not len(authors):
            return run
        return replace(
            run,
            kept={name: list(map(cell_text, users_column(authors, name))) for name in kept_names},
        )

    def score_population(
        self, data: Authors, reading: ReadOptions, columns: Sequence[str], jobs: int
    ) -> tuple[Dataset, Predictions]:
        """Answer for each author alone, for `estimate_shares`.

        Returns:
            The authors with their lengths and these columns, but no text, and their answers.
        """
        stream = self._unlabelled(data, reading).batches(columns, with_lengths=True)
        options = RunOptions(drift_check=False)
        return answer(stream, self.languages, self.manifest.edition, options, jobs)

    def explain(
        self,
        data: Authors,
        *,
        top: int = 20,
        author: Names = (),
        trait: Names = (),
        id: str | None = None,
        no_id: bool = False,
        id_from_file: bool = False,
        text: str | Sequence[str] | None = None,
        split: str | None = None,
        columns: Names | None = None,
        lang: Names | None = None,
        folders: str | None = None,
        encoding: str | None = None,
    ) -> Explanation:
        """List the terms that speak most for each class, and the reasons for some answers.

        A model holds only hashes, so the terms' text comes from `data`. It needs no labels. The
        keywords from `id` on say how to read a path or a frame, as in `predict`.

        Args:
            data: A Dataset, a path or a data frame. A list of paths or frames is pooled.
            top: The number of terms in each list.
            author: The ids of authors whose answers to explain.
            trait: The traits to explain. By default all.
            id: The heading of the authors' ids.
            no_id: Take each row for an author.
            id_from_file: Take each table of a folder for one author, whose id is its name.
            text: The heading of the posts, or a list of headings whose cells make one post.
            split: The text between the posts of one cell.
            columns: The headings of a table that has no header.
            lang: The languages to read from a folder, or the language of a table.
            folders: The name of a trait, if the corpus has a folder for each of its classes.
            encoding: The encoding of tables and text files. By default UTF-8.

        Raises:
            ValueError: If the corpus cannot be read, or an author or a trait is unknown.
        """
        check_whole("top", top, 1)
        traits = self._chosen_traits(trait)
        reading = ReadOptions(
            id=id,
            no_id=no_id,
            id_from_file=id_from_file,
            text=as_names(text),
            split=split,
            columns=columns,
            lang=lang or (),
            folders=folders,
            encoding=encoding,
        )
        everyone = concatenate(list(self._unlabelled(data, reading).batches()))
        authors, rows_by_language = served_authors(everyone, self.languages)
        wanted_ids = {clean_id(name) for name in as_names(author)}
        _check_explainable(authors, wanted_ids)

        explanation = Explanation({}, {}, authors.problems, unit_of(authors.layout), [])
        for language, rows in sorted(rows_by_language.items()):
            all_models = self.languages[language]
            models = {name: all_models[name] for name in all_models if name in traits}
            if not models:
                continue
            texts = [authors.texts[row] for row in rows]
            explanation.terms[language] = telling_terms(texts, models, top)
            explanation.with_transformer.extend(
                with_language(language, name) for name in models if has_transformer(models[name])
            )
            for row in rows:
                if authors.ids[row] in wanted_ids:
                    by_id = explanation.authors.setdefault(language, {})
                    by_id[authors.ids[row]] = self._reasons(authors.texts[row], models, top)
        return explanation

    def open(self, location: Path | Any, options: ReadOptions) -> Source:
        """Open a corpus to answer, whose columns are taken as the training corpus's were.

        Args:
            location: A path or a data frame.
            options: How to read it.

        Returns:
            A source that `predict` and `explain` accept in a list.
        """
        if options.only_lang and not serving_language(self.languages, options.only_lang):
            raise UsageError(
                f"The model has no language {options.only_lang}. Choose ",
                Option("lang"),
                f" from {abridged(self.languages)}.",
            )
        return open_unlabelled(location, options, self.manifest.layout, self.manifest.edition)

    def _unlabelled(self, data: Authors, reading: ReadOptions) -> Unlabelled:
        """Open the authors to answer for."""
        return Unlabelled.open(data, reading, self.open, only_language(self.languages))

    def _check_has_probabilities(self, options: RunOptions) -> None:
        """Refuse an option that needs probabilities, if a trait with classes has none."""
        uncalibrated = [
            " ".join(task)
            for task, entry in self.manifest.entries.items()
            if entry.classes and not entry.config["calibrate"]
        ]
        multi_label = self.manifest.edition.multi_label
        is_given = {
            Option("shares", True): options.shares,
            Option("adapt", True): options.adapt,
            Option("calibrate_on"): options.recalibrate,
            Option("prior"): options.prior not in (None, Prior.TRAINING),
        }
        for option, given in is_given.items():
            if given and multi_label:
                raise UsageError(
                    option,
                    f" needs one class for each author, but {abridged(multi_label)} may have "
                    "several labels. Leave it out. `microtc shares` measures each label's share.",
                )
            if given and uncalibrated:
                raise UsageError(
                    option,
                    f" needs probabilities, which {abridged(uncalibrated)} lacks. "
                    "Train it with calibrate = true.",
                )

    def _edition(self, year: str | int | None) -> Edition:
        """Return the edition of this year if the model can answer for it, or the model's own."""
        edition = ReadOptions(edition=str(year) if year else None).stated_edition
        if edition is None:
            return self.manifest.edition
        for lang, entries in self.manifest.languages.items():
            answerable = set()
            for trait in edition.traits:
                entry = entries.get(trait.name)
                if entry is None:
                    continue
                takes_the_number = entry.numeric and not trait.labels
                if takes_the_number or any(trait.answer(name) for name in entry.classes):
                    answerable.add(trait.name)
            if not answerable:
                labels = with_language(lang, "labels")
                problem = f"The model has no {labels} that {edition.title} uses. "
                raise UsageError(problem, "Check ", Option("edition"), ".")
            lacking = [name for name in edition.names if name not in answerable]
            if lacking:
                warn(
                    f"{edition.title} also asks for {abridged(lacking)}, "
                    f"which the {with_language(lang, 'model')} cannot give."
                )
        return edition

    def _chosen_traits(self, names: Names) -> set[str]:
        """Check the names of traits. No names stand for all traits."""
        known = {trait for _, trait in self.manifest.entries}
        chosen = set(ReadOptions(trait=names).trait)
        if not chosen <= known:
            raise UsageError(
                f"The model has no trait {abridged(sorted(chosen - known))}. Choose ",
                Option("trait"),
                f" from {abridged(sorted(known))}.",
            )
        return chosen or known

    def _reasons(
        self, posts: Posts, models: Mapping[str, TraitModel], top: int
    ) -> dict[str, Reasons]:
        """Explain the answers that `predict` gives one author.

        They are not always the best classes, since an edition may tie one trait to another.
        """
        only_row = np.zeros(1, np.intp)
        scores = [
            classifier_scores(trait, model.classes, only_row, model.answer([posts]))
            for trait, model in models.items()
        ]
        labels, _ = choose_labels(self.manifest.edition, scores, 1)
        reasons_by_trait = {}
        for trait, model in models.items():
            if model.is_multi_label:
                for name, of_label in reasons_by_label(posts, model, top).items():
                    reasons_by_trait[f"{trait}={name}"] = of_label
                continue
            label = labels[trait][0] if trait in labels else None
            explained_class = label if label in model.classes else None
            reasons_by_trait[trait] = reasons(posts, model, top, explained_class)
        return reasons_by_trait


def _check_independent_answers(options: RunOptions) -> None:
    """Refuse to answer each author alone, and also from the whole run."""
    if options.drift_check or not (options.adapt or options.prior == ESTIMATE):
        return
    other = Option("adapt", True) if options.adapt else Option("prior", ESTIMATE)
    raise UsageError(
        Option("no_drift_check", True),
        " answers for every author alone, but ",
        other,
        " needs the whole run. Give one of them.",
    )


def _check_one_source_of_shares(options: RunOptions) -> None:
    """Refuse to take the classes' shares from a labelled sample, and also from elsewhere."""
    if options.recalibrate and (options.adapt or options.prior is not None):
        raise UsageError(
            Option("calibrate_on"),
            " learns the classes' shares from the labels. Leave out ",
            Option("adapt", True) if options.adapt else Option("prior"),
            ".",
        )


def _check_explainable(authors: Dataset, wanted_ids: set[str]) -> None:
    """Refuse a corpus that lacks a wanted author, or that has no text at all."""
    absent = wanted_ids - set(authors.ids)
    if absent:
        raise DataError(f"{authors.name} has no readable author {abridged(sorted(absent))}.")
    if len(authors) and not any(map(has_text, authors.texts)):
        raise no_text(authors.name)
