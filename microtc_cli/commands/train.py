"""`train`: from a dataset to a model file."""

import multiprocessing
from collections.abc import Generator, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing
from itertools import groupby
from pathlib import Path

from microtc_cli.errors import DataError
from microtc_cli.formats.dataset import Dataset
from microtc_cli.formats.modelfile import write_model
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.config import Config, Task
from microtc_cli.model.fit import fit
from microtc_cli.processes import follow_parent, starting_children

Trained = Generator[tuple[str, dict[str, Classifier]], None, None]


def _in_turn(dataset: Dataset, configs: Mapping[Task, Config], seed: int) -> Trained:
    for language in dataset.languages:
        own = {trait: configs[language.code, trait] for trait in language.traits}
        yield language.code, fit(language.texts, language.labels, own, seed, language.code)


def _side_by_side(dataset: Dataset, configs: Mapping[Task, Config], seed: int, jobs: int) -> Trained:
    """A language's traits stay together, to share their counts, unless that would leave processes idle."""
    apart = jobs > len(dataset.languages)
    strangers = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), follow_parent) as pool:
        try:
            futures = []
            for language in dataset.languages:
                for traits in [[trait] for trait in language.traits] if apart else [language.traits]:
                    own = {trait: configs[language.code, trait] for trait in traits}
                    with starting_children():
                        future = pool.submit(fit, language.texts, language.labels, own, seed, language.code)
                    futures.append((language.code, future))
            for code, parts in groupby(futures, key=lambda part: part[0]):
                yield code, {trait: found for _, future in parts for trait, found in future.result().items()}
        except BrokenExecutor:
            raise DataError("A training process died, perhaps for lack of memory. Try fewer --jobs.") from None
        except BaseException:  # leaving the pool would wait for every fit
            for process in set(multiprocessing.active_children()) - strangers:
                process.kill()
            raise


def train(dataset: Dataset, configs: Mapping[Task, Config], output: Path, seed: int = 0, jobs: int = 1) -> None:
    trained = _side_by_side(dataset, configs, seed, jobs) if jobs > 1 else _in_turn(dataset, configs, seed)
    with closing(trained):
        write_model(output, dataset.edition.plain(), trained)
