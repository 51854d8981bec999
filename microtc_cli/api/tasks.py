"""What there is to learn in a labelled Dataset: a task for each language and trait."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from microtc_cli.api.inputs import as_dataset, check_whole
from microtc_cli.data import NO_LANGUAGE, SAME_PERSON, Dataset, Posts, Task, looks_numeric, rows_by
from microtc_cli.editions import NO_AGE, TRAIT_NAMES
from microtc_cli.errors import DataError, Option, abridged, inform, warn
from microtc_cli.evaluation.spelling import group_key
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.label_lists import check_classes_are_no_lists
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.model.training import TrainingAuthors
from microtc_cli.processes import usable_cores
from microtc_cli.tabular import printable
from microtc_cli.wording import counted, edition_line, unit_of, with_language

T = TypeVar("T")

_NEEDS_TWO_CLASSES = "a trait needs at least two classes in the truth."


def learnable(data: Dataset) -> dict[Task, Counter[Any]]:
    """Return the tasks that have two different labels or more, with the count of each label.

    Raises:
        DataError: If a language, or a trait that was asked for, has nothing to learn. Also if a
            trait's labels may be numbers or lists, and not classes.
    """
    check_classes_are_no_lists(as_dataset(data))
    tasks = {}
    for lang, rows in sorted(rows_by(as_dataset(data).langs).items()):
        for trait, column in data.labels.items():
            counts = Counter(column[row] for row in rows)
            del counts[None]
            is_declared = trait in data.categorical or trait in data.edition.multi_label
            if not is_declared and looks_numeric(counts):
                raise _numbers_or_classes(trait, len(counts))
            if len(counts) > 1:
                tasks[lang, trait] = counts
            elif counts:
                [label] = counts
                tell = inform if label == NO_AGE else warn  # PAN's mark for "no ages" is no fault
                task = with_language(lang, trait)
                tell(f"{task} has a single class, {label!r}, so it is not learned.")

    idle_languages = sorted(set(data.langs) - {lang for lang, _ in tasks})
    # A trait that was asked for by name need not exist in every language.
    if idle_languages and not (data.requested_traits and tasks):
        where = "" if idle_languages == [NO_LANGUAGE] else f" for {abridged(idle_languages)}"
        raise DataError(f"Nothing can be learned{where}: {_NEEDS_TWO_CLASSES}")
    learned_traits = {trait for _, trait in tasks}
    idle_traits = [trait for trait in data.requested_traits if trait not in learned_traits]
    if idle_traits:
        raise DataError(f"{abridged(idle_traits)} cannot be learned: {_NEEDS_TWO_CLASSES}")
    return tasks


def _numbers_or_classes(trait: str, n_labels: int) -> DataError:
    """Make the error that asks whether a column of many numbers is meant as classes."""
    return DataError(
        f"{trait} has {n_labels} different numbers, and each would be a class. "
        "To learn a number, use ",
        Option("numeric", trait),
        ". If they do name classes, use ",
        Option("categorical", trait),
        ".",
    )


def configs_for(data: Dataset, config_file: ConfigFile) -> dict[Task, Config]:
    """Return the config of each learnable task."""
    config_file.check_tables({*data.langs, *data.all_langs}, data.edition.names, TRAIT_NAMES)
    return {
        (lang, trait): config_file.config((lang, trait), numeric=trait in data.edition.numeric)
        for lang, trait in learnable(data)
    }


def of_language(by_task: Mapping[Task, T], lang: str) -> dict[str, T]:
    """Return one language's values, by trait."""
    return {trait: value for (language, trait), value in by_task.items() if language == lang}


def groups_of(data: Dataset, group: str | None) -> Sequence[Any] | None:
    """Return each author's group, from the column that `group` names, if it names one."""
    if not group:
        return None
    column = data.column(trait_name(group), "group")
    key_by_value = {value: group_key(value) for value in set(column)}
    return [key_by_value[value] for value in column]


def training_authors(
    data: Dataset, group: str | None, seed: int, jobs: int | None, unlabelled: Sequence[Posts] = ()
) -> TrainingAuthors:
    """Check the options of a training, and prepare one language's authors for it."""
    jobs = usable_cores() if jobs is None else jobs
    check_whole("seed", seed, 0)
    check_whole("jobs", jobs, 1)
    return TrainingAuthors(
        data.texts,
        data.truth,
        seed=int(seed),
        jobs=jobs,
        group_values=groups_of(data, group),
        person_ids=data.columns.get(SAME_PERSON),
        unlabelled=unlabelled,
        unit=unit_of(data.layout),
    )


@contextmanager
def naming_language(lang: str) -> Iterator[None]:
    """Put the language before the message of any DataError, which begins with its trait."""
    try:
        yield
    except DataError as error:
        raise DataError(with_language(lang, ""), error.message) from None


def warn_of_notes(subject: str, notes: Iterable[str]) -> None:
    """Pass on the notes of a training, each once."""
    for note in dict.fromkeys(notes):
        warn(f"{subject}: ", note)


def describe_tasks(data: Dataset, config_file: ConfigFile) -> str:
    """Say what will be trained, on how many authors, and with which config."""
    lines = [edition_line(data.edition), str(data.layout)]
    unit = unit_of(data.layout)
    authors_by_language = Counter(data.langs)
    for (lang, trait), counts in learnable(data).items():
        start = f"{with_language(lang, trait)}: {counts.total()} {unit}"
        origin = config_file.origin((lang, trait))
        if trait in data.edition.numeric:
            lines.append(f"{start}, numbers from {min(counts):g} to {max(counts):g}, {origin}")
        elif trait in data.edition.multi_label:
            sizes = Counter(label for label_set in counts.elements() for label in label_set.labels)
            lines.append(f"{start}, {len(sizes)} labels, {origin}")
            lines.append("  " + ", ".join(f"{name} {sizes[name]}" for name in sorted(sizes)))
            if counts[""]:
                lines.append(f"  {counted(counts[''], unit)} have none of them")
        else:
            lines.append(f"{start}, {len(counts)} classes, {origin}")
            lines.append("  " + ", ".join(f"{name} {counts[name]}" for name in sorted(counts)))
        n_unlabelled = authors_by_language[lang] - counts.total()
        if n_unlabelled:
            lines.append(f"  {counted(n_unlabelled, unit)} without a label are left out")
    return "\n".join(printable(line) for line in lines if line)
