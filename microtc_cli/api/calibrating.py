"""From a sheet of labels to what `predict` needs to calibrate a run on it."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np

from microtc_cli.api.labelled_sample import (
    Sheet,
    TraitSample,
    answer_properties,
    class_codes,
    text_properties,
)
from microtc_cli.api.unlabelled import TRAINED_ON
from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Dataset
from microtc_cli.errors import DataError, abridged, inform, warn
from microtc_cli.model.run import CalibrationSample, LanguageRun


def calibration_samples(
    sheet: Sheet, authors: Dataset, rows: Mapping[str, Indices], runs: Mapping[str, LanguageRun]
) -> dict[str, dict[str, CalibrationSample]]:
    """Return the labelled authors for each of the model's languages and traits that has any.

    Args:
        sheet: The labels.
        authors: All authors of the run.
        rows: Their rows, by the model's language.
        runs: Their scores, by the model's language.
    """
    traits = {trait for run in runs.values() for trait in run.classes if run.classes[trait]}
    # One model may serve several languages, so the authors are matched under the model's.
    model_langs = np.empty(len(authors), object)
    for lang in rows:
        model_langs[rows[lang]] = lang

    samples: dict[str, dict[str, CalibrationSample]] = defaultdict(dict)
    matched = sheet.match(authors, known_traits=traits, parts=model_langs.tolist())
    for (lang, trait), sample in matched.items():
        classes = runs[lang].classes.get(trait)
        if not classes:
            continue
        is_new = ~np.array(authors.columns[TRAINED_ON])[rows[lang][sample.rows]]
        codes = class_codes(sample.labels, classes)
        _warn_of_unused_labels(sheet, trait, sample, codes, classes, n_trained_on=(~is_new).sum())
        usable = is_new & (codes >= 0)
        if not usable.any():
            raise DataError(f"{sheet.name} has no label for {trait} that can calibrate the model.")

        properties = text_properties(authors, rows[lang])
        # Answers for the training authors are too good, and would make any sample look chosen.
        check = partial(_check_random, sheet, sample, properties, classes) if is_new.all() else None
        weights = sample.weights[usable] / sample.weights[usable].mean()
        samples[lang][trait] = CalibrationSample(sample.rows[usable], codes[usable], weights, check)
        inform(f"{trait}: calibrating on {usable.sum()} labelled authors.")

    if not samples:
        raise DataError(f"{sheet.name} has no labels for the model's {abridged(sorted(traits))}.")
    return samples


def _check_random(
    sheet: Sheet,
    sample: TraitSample,
    properties: Mapping[str, Floats],
    classes: tuple[str, ...],
    probabilities: Floats,
) -> None:
    """Refuse a sample that is not random, once the model's own probabilities are known."""
    sheet.check_random(sample, {**properties, **answer_properties(classes, probabilities)})


def _warn_of_unused_labels(
    sheet: Sheet,
    trait: str,
    sample: TraitSample,
    codes: Indices,
    classes: tuple[str, ...],
    n_trained_on: int,
) -> None:
    """Say which labelled authors cannot help to calibrate."""
    unknown = sorted({label for label, code in zip(sample.labels, codes, strict=True) if code < 0})
    if unknown:
        warn(
            f"{sheet.name}: the labels {abridged(map(repr, unknown))} are not used, as the model's "
            f"classes for {trait} are {abridged(map(repr, classes))}."
        )
    if n_trained_on:
        warn(
            f"{sheet.name}: the model seems to have been trained on {n_trained_on} of the labelled "
            "authors, so those are not used to calibrate it."
        )
