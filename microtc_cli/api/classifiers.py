"""Everyone's probabilities for `estimate_shares`: from a model, a run, or the sample itself."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from microtc_cli.api.labelled_sample import TraitSample, indicator_matrix
from microtc_cli.api.unlabelled import Unlabelled
from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.data import Dataset, LabelSet, Posts, Task, rows_by
from microtc_cli.editions import plain_label
from microtc_cli.errors import DataError, UsageError, abridged, warn
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.model.cross_prediction import MIN_LABELLED, FoldModels, fit_fold_models
from microtc_cli.model.label_combiners import probability_of
from microtc_cli.model.scores import from_logits
from microtc_cli.run_table import RunTable

_LOGITS_PER_MARGIN = 2  # turns a plain SVM's scores into something like probabilities


class Opinion(NamedTuple):
    """What a classifier says of all the authors of one language, for one trait.

    Attributes:
        classes: The classifier's classes.
        probabilities: Shape (n_authors, n_classes).
    """

    classes: Sequence[str]
    probabilities: Floats

    def without(self, authors: Mask) -> "Opinion":
        """Replace the answers for some authors by the mean answer for the others."""
        if not authors.any():
            return self
        probabilities = self.probabilities.copy()
        if authors.all():  # there are no others, so all classes are equally likely
            probabilities[:] = 1 / max(len(self.classes), 1)
        else:
            probabilities[authors] = probabilities[~authors].mean(axis=0)
        return Opinion(self.classes, probabilities)


def opinion_of_model(run: RunTable, trait: str, rows: Indices) -> Opinion | None:
    """Return a model's probabilities for these rows of its run, if it has classes for the trait."""
    for part in run.scores:
        if part.trait != trait or part.is_numeric or rows[0] not in part.rows:
            continue
        wanted = part.rows.searchsorted(rows)
        probabilities = part.probabilities
        if probabilities is None and trait in run.edition.multi_label:
            probabilities = probability_of(2 * _LOGITS_PER_MARGIN * part.scores)  # yes against no
        elif probabilities is None:
            probabilities = np.asarray(from_logits(_LOGITS_PER_MARGIN * part.scores).probabilities)
        return Opinion(part.classes, probabilities[wanted])
    return None


def opinion_of_run(run: RunTable, trait: str, ids: Sequence[str], lang: str) -> Opinion | None:
    """Turn any classifier's answers for these authors into probabilities, if it has the trait.

    A run has only the probability of its answer, if that. The rest is spread over the other
    classes. An author without an answer gets the mean of the others.
    """
    if trait not in run.labels:
        return None
    rows = _rows_in_run(run, ids, lang)
    labels = run.labels[trait][rows].tolist()
    is_missing = (rows < 0) | ~np.array(list(map(_is_answer, labels)))
    if is_missing.all():
        raise DataError(f"The run has no answer for any of the corpus's ids: {abridged(ids, 3)}.")
    if is_missing.any():
        warn(f"The run has no answer for {trait} for {is_missing.sum()} of {len(ids)} authors.")

    answers = [str(label or "") for label in labels]
    if any(isinstance(label, LabelSet) for label in labels):
        return _opinion_of_label_sets(answers).without(is_missing)
    confidence = np.ones(len(ids))
    if trait in run.probabilities:
        confidence = np.nan_to_num(run.probabilities[trait][rows], nan=1)
    return _opinion_of_classes(answers, confidence).without(is_missing)


def _rows_in_run(run: RunTable, ids: Sequence[str], lang: str) -> Indices:
    """Return the run's row for each id, or -1 if it has none.

    Where an id occurs in several languages, the row of this language is taken.
    """
    row_of_id: dict[str, int] = {}
    for row, author_id in enumerate(run.ids):
        if run.langs[row] == lang or author_id not in row_of_id:
            row_of_id[author_id] = row
    return np.array([row_of_id.get(author_id, -1) for author_id in ids])


def _is_answer(label: object) -> bool:
    """Tell whether a run's cell holds an answer. An empty set of labels is one."""
    return bool(label) or isinstance(label, LabelSet)


def _opinion_of_classes(answers: Sequence[str], confidence: Floats) -> Opinion:
    """Give each answer its confidence, and spread the rest evenly over the other classes.

    Spellings such as `M` and `male` are one class. A blank answer's row has no meaning.
    """
    distinct_answers = sorted(set(answers) - {""})
    spelling_of_class = {plain_label(answer): answer for answer in distinct_answers}
    code_of_class = {name: code for code, name in enumerate(spelling_of_class)}
    code_of_answer = {answer: code_of_class[plain_label(answer)] for answer in distinct_answers}
    codes = [code_of_answer.get(answer, 0) for answer in answers]

    n_classes = len(code_of_class)
    each_other_class = (1 - confidence) / max(n_classes - 1, 1)
    probabilities = np.repeat(each_other_class[:, None], n_classes, axis=1)
    probabilities[np.arange(len(answers)), codes] = confidence
    return Opinion(list(spelling_of_class.values()), probabilities)


def _opinion_of_label_sets(answers: Sequence[str]) -> Opinion:
    """Give each label of an answer the probability 1, and the others 0."""
    names = {name for answer in set(answers) for name in LabelSet(answer).labels}
    spelling = {plain_label(name): name for name in sorted(names)}
    classes = list(spelling.values())
    return Opinion(classes, indicator_matrix(answers, classes).astype(np.float64))


def opinions_from_the_sample(
    corpus: Unlabelled,
    authors: Dataset,
    samples: Mapping[Task, TraitSample],
    config_file: ConfigFile,
    seed: int,
) -> dict[Task, Opinion]:
    """Train on each sample out of fold, and answer for everyone. A tiny sample is left out.

    The corpus is read twice more: for the labelled authors' posts, and then for everyone's.
    """
    rows_by_language = {lang: np.array(rows) for lang, rows in rows_by(authors.langs).items()}
    labelled_rows = {task: rows_by_language[task[0]][samples[task].rows] for task in samples}
    texts = _posts_of(corpus, {int(row) for rows in labelled_rows.values() for row in rows})

    models: dict[Task, FoldModels] = {}
    for task, sample in samples.items():
        if len(sample.rows) < MIN_LABELLED or len(set(sample.labels)) < 2:
            continue
        config = config_file.config(task)
        if not config.calibrate:
            raise UsageError(
                f"{config_file.path} has calibrate = false. Remove that, since shares need "
                "probabilities."
            )
        rows = labelled_rows[task]
        posts = [texts[row] for row in rows]
        try:
            models[task] = fit_fold_models(rows, posts, sample.labels, config, seed)
        except DataError as error:
            warn(f"No model can be trained on the sample of {task[1]}. ", error.message)

    parts: dict[Task, list[Floats]] = {task: [] for task in models}
    first_row = 0
    for batch in corpus.batches() if models else ():
        indices_by_language = rows_by(batch.langs)
        for task, fold_models in models.items():
            indices = indices_by_language.get(task[0], [])
            batch_rows = [first_row + index for index in indices]
            batch_texts = [batch.texts[index] for index in indices]
            parts[task].append(fold_models.probabilities(batch_rows, batch_texts))
        first_row += len(batch)
    return {task: Opinion(models[task].classes, np.concatenate(parts[task])) for task in models}


def _posts_of(corpus: Unlabelled, rows: set[int]) -> dict[int, Posts]:
    """Read the posts of the authors in these rows."""
    posts_by_row = {}
    first_row = 0
    for batch in corpus.batches():
        for row in rows.intersection(range(first_row, first_row + len(batch))):
            posts_by_row[row] = batch.texts[row - first_row]
        first_row += len(batch)
    return posts_by_row
