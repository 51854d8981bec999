"""The judge of every change to the model: a config beside the plain SVM, on tasks of every size and kind."""

import argparse
import time
import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from tasks import PARTS, Authors, Task, tasks
from threadpoolctl import threadpool_limits

from microtc_cli import MicroTC, search
from microtc_cli.evaluation.metrics import score as metric_score
from microtc_cli.features import encoder
from microtc_cli.files import replacing
from microtc_cli.tabular import format_table

QUICK_DRAWS = {"few": 3, "small": 1}
SLOW = (
    "emoji",
    "pan17/ar",
    "pan17/es",
    "pan19 gender",
    "to pan14-reviews",
    "to pan19",
)  # left out of the quick form


def score(metric: str, truth, answers) -> float:
    return metric_score(metric, *np.unique([truth, answers], return_inverse=True)[1].reshape(2, -1))


def fitted(keys: dict, train: Authors, metric: str) -> MicroTC:
    """A config with `max_trials` stands for what a search of so many trials chooses."""
    if "max_trials" in keys:
        keys = search(train.dataset(), score=metric, jobs=1, **keys).settings()
    return MicroTC(**keys).fit(*train)


def judge(configs: list[dict], kept: Path | None, task: Task) -> np.ndarray:
    """By draw and config. An encoder's vectors are `kept` between runs."""
    found = []
    for path in kept.glob("*.npz") if kept else []:
        with np.load(path) as file:
            encoder.vectors.update(zip(map(bytes, file["keys"]), file["vectors"], strict=True))
    before = set(encoder.vectors)
    for pairs in map(task.pairs, range(task.draws)):
        truth = [label for _, test in pairs for label in test.labels]
        answers = (
            [fitted(keys, train, task.score).predict(test.texts) for train, test in pairs]
            for keys in configs
        )
        found.append([score(task.score, truth, np.concatenate(own)) for own in answers])
    if kept and (new := list(encoder.vectors.keys() - before)):
        kept.mkdir(exist_ok=True)
        keys = np.frombuffer(b"".join(new), np.uint8).reshape(len(new), -1)
        with replacing(kept / f"{new[0].hex()}.npz") as file:
            np.savez(file, keys=keys, vectors=[encoder.vectors[key] for key in new])
    return np.array(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument(
        "--config",
        default="",
        help="as TOML, such as 'cost = 1', or 'max_trials = 20' for a search",
    )
    parser.add_argument(
        "--against", default="calibrate = false", help="the same. Default: the plain SVM"
    )
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--task", action="append", help="only tasks with this in their names")
    parser.add_argument(
        "--quick", action="store_true", help="fewer draws, and none of the slowest tasks"
    )
    parser.add_argument(
        "--vectors", type=Path, help="a folder in which to keep an encoder's vectors"
    )
    options, start = parser.parse_args(), time.perf_counter()
    chosen = [
        task._replace(draws=QUICK_DRAWS.get(task.part, 1)) if options.quick else task
        for task in tasks(options.data)
        if task.part in (options.part or PARTS)
        and any(name in task.name for name in options.task or [""])
        if not (options.quick and any(name in task.name for name in SLOW))
    ]
    configs = [tomllib.loads(options.against), tomllib.loads(options.config)]
    with ProcessPoolExecutor(2, initializer=threadpool_limits, initargs=[1]) as pool:
        results = list(pool.map(partial(judge, configs, options.vectors), chosen))
    rows = [
        [task.part, task.name, *found.mean(0), np.diff(found).mean(), np.diff(found).min()]
        for task, found in zip(chosen, results, strict=True)
    ]
    means = []
    for name in [*PARTS, "pan17/", " to "]:
        if own := [row for row in rows if name == row[0] or (name not in PARTS and name in row[1])]:
            title = {"pan17/": "pan17", " to ": "genres"}.get(name, name)
            columns = (fmean(row[column] for row in own) for column in (2, 3, 4))
            means.append(["mean", title, *columns, min(row[5] for row in own)])
    print(
        format_table(
            ["part", "task", "against", "config", "gain", "in the worst draw"], rows + means
        )
    )
    print(
        f"The worst task gains {min(row[4] for row in rows):+.4f}. It took {time.perf_counter() - start:.0f} s."
    )


if __name__ == "__main__":
    main()
