"""From a labelled Dataset to a Profiler."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from microtc_cli import __version__
from microtc_cli.api.answering import served, sole
from microtc_cli.api.inputs import (
    AnyConfig,
    PathLike,
    as_config,
    as_dataset,
    as_source,
    check_whole,
    grouping_columns,
    open_unlabelled,
    with_chosen_traits,
)
from microtc_cli.api.profiler import Profiler, parse_prior
from microtc_cli.data import Dataset, Posts, Task, concatenate, has_text, looks_numeric, rows_by
from microtc_cli.editions import NO_AGE, TRAIT_NAMES
from microtc_cli.errors import DataError, UsageError, abridged, group_by_cause, itemise, log, warn
from microtc_cli.evaluation.estimates import estimate_classes, number_scores
from microtc_cli.formats.corpus import stream_authors
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.sources import Source
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.model.fit import Fitted, Training
from microtc_cli.model.modelfile import Entry, Languages, Manifest
from microtc_cli.model.run import Asked
from microtc_cli.processes import usable_cores
from microtc_cli.tabular import printable


def learnable(data: Dataset) -> dict[Task, Counter[Any]]:
    """Each language's traits that have two labels or more, with their sizes."""
    found, remedy = {}, "a trait needs at least two classes in the truth."
    for lang, rows in sorted(rows_by(as_dataset(data).langs).items()):
        for trait, column in data.labels.items():
            sizes = Counter(column[row] for row in rows)
            del sizes[None]
            if trait not in data.categorical and looks_numeric(sizes):
                raise DataError(
                    f"{trait} has {len(sizes)} different numbers, and each would be a class. To learn a number, use "
                    f"--numeric={trait}. If they do name classes, use --categorical={trait}."
                )
            if len(sizes) > 1:
                found[lang, trait] = sizes
            elif sizes:
                note = f"{lang} {trait} has a single class, {next(iter(sizes))!r}, so it is not learned."
                log.log(logging.INFO if NO_AGE in sizes else logging.WARNING, note)
    if (barren := sorted(set(data.langs) - {lang for lang, _ in found})) and not (
        data.named and found
    ):
        raise DataError(f"Nothing can be learned for {abridged(barren)}: {remedy}")
    if barren := [trait for trait in data.named if trait not in {trait for _, trait in found}]:
        raise DataError(f"{abridged(barren)} cannot be learned: {remedy}")
    return found


def configs_for(data: Dataset, file: ConfigFile) -> dict[Task, Config]:
    file.check_tables({*data.langs, *data.other_langs}, data.edition.names, TRAIT_NAMES)
    return {task: file.config(task, task[1] in data.edition.numeric) for task in learnable(data)}


def describe_training(data: Dataset, file: ConfigFile) -> str:
    lines, authors = [f"Edition: {data.edition.title}", str(data.layout)], Counter(data.langs)
    for (lang, trait), sizes in learnable(data).items():
        start, origin = f"{lang} {trait}: {sizes.total()} authors", file.origin((lang, trait))
        if trait in data.edition.numeric:
            lines.append(f"{start}, numbers from {min(sizes):g} to {max(sizes):g}, {origin}")
        else:
            lines.append(f"{start}, {len(sizes)} classes, {origin}")
            lines.append("  " + ", ".join(f"{one} {sizes[one]}" for one in sorted(sizes)))
        if left_out := authors[lang] - sizes.total():
            lines.append(f"  {left_out} author(s) without a label are left out")
    return "\n".join(map(printable, filter(None, lines)))


def groups_of(data: Dataset, group: str | None) -> Sequence[Any] | None:
    return data.column(trait_name(group), "--group") if group else None


@contextmanager
def training(
    lang: str,
    data: Dataset,
    group: str | None,
    seed: int,
    jobs: int | None,
    unlabelled: Sequence[Posts] = (),
) -> Iterator[Training]:
    """Of one language, which its notes and errors then name."""
    check_whole("seed", seed, 0)
    check_whole("jobs", jobs := usable_cores() if jobs is None else jobs, 1)
    begun = Training(data.texts, data.truth, int(seed), jobs, groups_of(data, group), unlabelled)
    try:
        yield begun
    except DataError as error:
        raise DataError(f"{lang} ", error.message) from None
    for trait, note in dict.fromkeys(begun.notes):
        warn(f"{lang} {trait}".strip() + f": {note}")


def of_language(tasks: Mapping[Task, Any], lang: str) -> dict[str, Any]:
    return {trait: value for (own, trait), value in tasks.items() if own == lang}


def _entry(fitted: Fitted) -> Entry:
    target, found = fitted.target, fitted.estimate
    entry = Entry(table := fitted.classifier.config.table(), target.classes, target.numeric)
    if os.path.isdir(table.get("encoder", "")):  # a model holds no path
        table["encoder"] = os.path.basename(os.path.abspath(table["encoder"]))
    if target.numeric:
        entry.number_estimate = found and number_scores(fitted.tested.values, found.scores[:, 0])
    else:
        entry.sizes = tuple(target.sizes.tolist())
        entry.estimate = found and estimate_classes(
            target.classes, fitted.tested.values, found.scores.argmax(1)
        )
    return entry


def _unlabelled(source: Any, known: Dataset, languages: Languages) -> dict[str, list[Posts]]:
    if not isinstance(source, Dataset | Source):
        source = open_unlabelled(as_source(source), ReadOptions(), known.layout, known.edition)
    whole = (
        source
        if isinstance(source, Dataset)
        else concatenate(list(stream_authors(source, sole(languages))))
    )
    data, rows = served(whole, languages)
    if data.problems or not any(map(has_text, data.texts)):
        raise DataError(
            itemise(
                f"Cannot adapt to {data.name}:", group_by_cause(data.problems) or ["it has no text"]
            )
        )
    return {lang: [data.texts[row] for row in own] for lang, own in rows.items()}


def train(
    data: Dataset,
    config: AnyConfig = None,
    *,
    adapt: Dataset | PathLike | Any = None,
    prior: Asked = None,
    group: str | None = None,
    estimate: bool = True,
    seed: int = 0,
    jobs: int | None = None,
) -> Profiler:
    """A classifier for every language and trait. With `estimate`, its `info` says what to expect of each.

    It also learns from the posts of `adapt`, and never looks at their labels. `prior` gives their classes' shares.
    """
    data = with_chosen_traits(as_dataset(data), grouping_columns(group))
    configs, fitted = configs_for(data, as_config(config)), {}
    if prior is not None and adapt is None:
        raise UsageError(
            "--prior gives the shares of the authors to adapt to. Add --adapt, or set prior in the config."
        )
    prior = prior and parse_prior(
        prior, {str(label) for column in data.labels.values() for label in set(column)}, True
    )
    others = {} if adapt is None else _unlabelled(adapt, data, {lang: {} for lang, _ in configs})
    for lang, own in data.by_language().items():
        if wanted := of_language(configs, lang):
            with training(lang, own, group, seed, jobs, others.get(lang, ())) as begun:
                fitted[lang] = begun.fit(wanted, estimate, prior)
    entries = {
        lang: {trait: _entry(one) for trait, one in own.items()} for lang, own in fitted.items()
    }
    classifiers = {
        lang: {trait: one.classifier for trait, one in own.items()} for lang, own in fitted.items()
    }
    return Profiler(
        Manifest(data.edition, entries, data.layout, int(seed), __version__), classifiers
    )
