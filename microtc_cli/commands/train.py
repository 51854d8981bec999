"""`train`: from a labelled corpus to a model file."""

import logging
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from microtc_cli.data import Dataset, Task
from microtc_cli.editions import TRAIT_NAMES
from microtc_cli.errors import DataError
from microtc_cli.evaluation.estimates import Estimate, estimate_classes, number_scores
from microtc_cli.evaluation.results import NumberScores
from microtc_cli.files import check_output
from microtc_cli.formats.configfile import ConfigFile
from microtc_cli.formats.corpus import describe
from microtc_cli.formats.dataset import Labelled, load_labelled
from microtc_cli.formats.modelfile import model_file, write_model
from microtc_cli.formats.selection import Selection
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.config import Config
from microtc_cli.model.fit import Fitted, fit
from microtc_cli.processes import Helpers
from microtc_cli.tabular import printable

log = logging.getLogger(__name__)

Trained = Generator[tuple[str, dict[str, Fitted]], None, None]


@dataclass(frozen=True)
class Plan:
    """A checked corpus, and the config of each of its tasks."""

    corpus: Labelled
    configs: Mapping[Task, Config]
    origins: Mapping[Task, str]

    def own_configs(self, dataset: Dataset) -> dict[str, Config]:
        return {trait: config for (lang, trait), config in self.configs.items() if lang == dataset.lang}

    def __str__(self) -> str:
        lines = [f"Edition: {self.corpus.edition.title}", describe(self.corpus.layout)]
        for dataset in self.corpus.datasets:
            for trait in self.own_configs(dataset):
                sizes = Counter(label for label in dataset.labels[trait] if label is not None)
                origin = self.origins[dataset.lang, trait]
                if trait in self.corpus.edition.numeric:
                    low, *_, high = sorted(map(float, sizes))
                    lines.append(
                        f"{dataset.lang} {trait}: {sizes.total()} authors, numbers from {low:g} to {high:g}, {origin}"
                    )
                else:
                    lines.append(f"{dataset.lang} {trait}: {sizes.total()} authors, {len(sizes)} classes, {origin}")
                    lines.append("  " + ", ".join(f"{label} {sizes[label]}" for label in sorted(sizes, key=str)))
                if left_out := len(dataset.ids) - sizes.total():
                    lines.append(f"  {left_out} author(s) without a label are left out")
        return "\n".join(map(printable, filter(None, lines)))


def plan_for(corpus: Labelled, file: ConfigFile) -> Plan:
    file.check_tables(corpus.all_languages, [trait.name for trait in corpus.edition.traits], TRAIT_NAMES)
    tasks = [(lang, trait) for lang, own in corpus.traits.items() for trait in own]
    configs = {task: file.config(task, task[1] in corpus.edition.numeric) for task in tasks}
    return Plan(corpus, configs, {task: file.origin(task) for task in tasks})


def prepare(corpus: Path, output: Path, selection: Selection, config: Path | None = None) -> Plan:
    """Reads and checks everything."""
    file = ConfigFile.read(config) if config else ConfigFile()
    labelled = load_labelled(corpus, selection)
    check_output(model_file(output), [config, *labelled.files])
    return plan_for(labelled, file)


def _in_turn(plan: Plan, seed: int, estimate: bool) -> Trained:
    for dataset in plan.corpus.datasets:
        yield dataset.lang, fit(dataset.texts, dataset.labels, plan.own_configs(dataset), seed, dataset.lang, estimate)


def _side_by_side(plan: Plan, seed: int, estimate: bool, jobs: int) -> Trained:
    """A language's traits stay together, to share their counts, unless that would leave processes idle."""
    apart = jobs > len(plan.corpus.datasets)
    with closing(Helpers(min(jobs, len(plan.configs)))) as helpers:
        try:
            futures = []
            for dataset in plan.corpus.datasets:
                own = plan.own_configs(dataset)
                for configs in [{trait: own[trait]} for trait in own] if apart else [own]:
                    future = helpers.submit(fit, dataset.texts, dataset.labels, configs, seed, dataset.lang, estimate)
                    futures.append((dataset.lang, future))
            for lang, parts in groupby(futures, key=lambda part: part[0]):
                yield lang, {trait: found for _, future in parts for trait, found in future.result().items()}
        except BrokenExecutor:
            raise DataError("A training process died, perhaps for lack of memory. Try fewer --jobs.") from None


def train(
    plan: Plan, output: Path, seed: int = 0, jobs: int = 1, estimate: bool = True
) -> dict[Task, Estimate | NumberScores]:
    """Gives what to expect of each model, by cross-validation."""
    trained = _side_by_side(plan, seed, estimate, jobs) if jobs > 1 else _in_turn(plan, seed, estimate)
    estimates: dict[Task, Estimate | NumberScores] = {}

    def classifiers() -> Iterator[tuple[str, dict[str, Classifier]]]:
        for lang, fitted in trained:
            for trait, one in fitted.items():
                for note in one.notes:
                    log.warning(f"{lang} {trait}: {note}")
                if one.estimate and one.target.numeric:
                    estimates[lang, trait] = number_scores(one.target.values, one.estimate.scores[:, 0])
                elif one.estimate:
                    answers = one.estimate.scores.argmax(1)
                    estimates[lang, trait] = estimate_classes(one.target.classes, one.target.values, answers)
            yield lang, {trait: one.classifier for trait, one in fitted.items()}
            del fitted, one  # before the next language is trained

    with closing(trained):
        write_model(model_file(output), plan.corpus.edition, plan.corpus.layout, classifiers())
    return estimates
