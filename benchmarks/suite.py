"""The judge of every change to the model: two configs on tasks of every size and kind.

Both configs are trained and tested on the same draws of each task in tasks.py. Unless they are
named, they are the default (--config) and the plain SVM (--against).

The table has a row for each task, and then the means of each part and of three groups of tasks:

    against, config    the score of each: accuracy, or macro-F1 where the task says so
    gain               config minus against, so above 0 is better
    in the worst draw  the lowest gain of any draw. In a row of means, that of any of its tasks

Judge a change by the means, and see that no single task loses much.
"""

import argparse
import time
import tomllib
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from authors import Authors, Split
from checks import worker_pool
from harness import make_parser
from metrics import METRICS
from tasks import PARTS, Task

from microtc_cli import search
from microtc_cli.features import encoder
from microtc_cli.files import replacing
from microtc_cli.tabular import format_table

ConfigKeys = dict[str, Any]

HEADER = ["part", "task", "against", "config", "gain", "in the worst draw"]

# --quick makes one draw of each task, except in these parts.
QUICK_DRAWS_BY_PART = {"few": 3}
# --quick leaves out the tasks with one of these in their names.
SLOW_TASKS = ["emoji", "pan17/ar", "pan17/es", "pan19 gender", "to pan14-reviews", "to pan19"]
# Beside each part, these groups get a mean: their title, and what their tasks' names contain.
GROUPS = {"pan17": "pan17/", "genres": " to ", "dsl": "dsl-"}


class Comparison(NamedTuple):
    """The scores of two configs on a task, or on a group of tasks."""

    against: float
    config: float
    gain: float
    worst_gain: float


class TaskResult(NamedTuple):
    """A task's row of the table."""

    part: str
    name: str
    comparison: Comparison


def load_vectors(folder: Path) -> None:
    """Fill the encoder's cache with the vectors of posts that earlier runs embedded."""
    for path in folder.glob("*.npz"):
        with np.load(path) as arrays:
            keys = [bytes(key) for key in arrays["keys"]]
            encoder.vectors.update(zip(keys, arrays["vectors"], strict=True))


def save_vectors(folder: Path, keys: list[bytes]) -> None:
    """Save these vectors of the encoder's cache in a new file, named after the first key."""
    folder.mkdir(exist_ok=True)
    key_bytes = np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), -1)
    vectors = [encoder.vectors[key] for key in keys]
    with replacing(folder / f"{keys[0].hex()}.npz") as file:
        np.savez(file, keys=key_bytes, vectors=vectors)


def fit(task: Task, config: ConfigKeys, train: Authors) -> Any:
    """Fit the task's estimator. A config with a search's limit stands for what that chooses."""
    if config.keys() & {"max_trials", "time_budget"}:
        winner = search(train.to_dataset(), score=task.metric, jobs=1, **config)
        config = winner.settings()
    return task.estimator(**config).fit(train.texts, train.labels)


def score_draw(task: Task, config: ConfigKeys, splits: list[Split]) -> float:
    """Fit a config on each split of a draw, and score all the answers together."""
    truth = []
    answers = []
    for train, test in splits:
        model = fit(task, config, train)
        truth.extend(test.labels)
        answers.extend(model.predict(test.texts))
    return METRICS[task.metric](truth, answers)


def compare(task: Task, against: ConfigKeys, config: ConfigKeys) -> Comparison:
    """Score two configs on every draw of a task."""
    draws = []
    for draw in range(task.n_draws):
        splits = task.make_splits(draw)
        against_score = score_draw(task, against, splits)
        config_score = score_draw(task, config, splits)
        gain = config_score - against_score
        draws.append(Comparison(against_score, config_score, gain, worst_gain=gain))
    return summarise(draws)


def compare_with_saved_vectors(
    task: Task, against: ConfigKeys, config: ConfigKeys, folder: Path
) -> Comparison:
    """Compare two configs, and keep an encoder's vectors in a folder between runs."""
    load_vectors(folder)
    known_keys = set(encoder.vectors)
    comparison = compare(task, against, config)
    new_keys = list(encoder.vectors.keys() - known_keys)
    if new_keys:
        save_vectors(folder, new_keys)
    return comparison


def summarise(comparisons: list[Comparison]) -> Comparison:
    """Average the scores and gains of draws or tasks, and keep the worst gain."""
    return Comparison(
        against=fmean(comparison.against for comparison in comparisons),
        config=fmean(comparison.config for comparison in comparisons),
        gain=fmean(comparison.gain for comparison in comparisons),
        worst_gain=min(comparison.worst_gain for comparison in comparisons),
    )


def format_results(results: list[TaskResult]) -> str:
    """Lay out a row for each task, and a row of means for each part and group that has tasks."""
    members_by_title = {}
    for part in PARTS:
        members_by_title[part] = [result for result in results if result.part == part]
    for title, fragment in GROUPS.items():
        members_by_title[title] = [result for result in results if fragment in result.name]

    rows = [[result.part, result.name, *result.comparison] for result in results]
    for title, members in members_by_title.items():
        if members:
            means = summarise([member.comparison for member in members])
            rows.append(["mean", title, *means])
    return format_table(HEADER, rows)


def name_contains(task: Task, fragments: list[str]) -> bool:
    """Tell whether a task has any of these in its name."""
    return any(fragment in task.name for fragment in fragments)


def choose_tasks(options: argparse.Namespace) -> list[tuple[str, Task]]:
    """Return the tasks that the command line asks for, each with the name of its part."""
    chosen = []
    for part, make_tasks in PARTS.items():
        if options.part and part not in options.part:
            continue
        for task in make_tasks(options.data):
            if options.task and not name_contains(task, options.task):
                continue
            if options.quick:
                if name_contains(task, SLOW_TASKS):
                    continue
                task = task._replace(n_draws=QUICK_DRAWS_BY_PART.get(part, 1))
            chosen.append((part, task))
    return chosen


def read_config(given: str) -> ConfigKeys:
    """Read a config from the path of a TOML file, or from its text."""
    text = Path(given).read_text("utf-8") if given.endswith(".toml") else given
    return tomllib.loads(text)


def parse_options() -> argparse.Namespace:
    """Read the command line."""
    parser = make_parser(__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument(
        "--config",
        default="",
        help="a .toml file, or TOML such as 'cost = 1', or 'max_trials = 20' for a search",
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
    return parser.parse_args()


def main() -> None:
    """Compare the two configs on the chosen tasks, and print the table."""
    options = parse_options()
    start = time.perf_counter()
    chosen = choose_tasks(options)
    if not chosen:
        raise SystemExit("No task fits these options. Check --task, --part and --quick.")

    against = read_config(options.against)
    config = read_config(options.config)
    if options.vectors:
        judge = partial(
            compare_with_saved_vectors, against=against, config=config, folder=options.vectors
        )
    else:
        judge = partial(compare, against=against, config=config)
    with worker_pool() as pool:
        comparisons = list(pool.map(judge, [task for _, task in chosen]))

    results = []
    for (part, task), comparison in zip(chosen, comparisons, strict=True):
        results.append(TaskResult(part, task.name, comparison))
    print(format_results(results))
    lowest_gain = min(comparison.gain for comparison in comparisons)
    seconds = time.perf_counter() - start
    print(f"The worst task gains {lowest_gain:+.4f}. It took {seconds:.0f} s.")


if __name__ == "__main__":
    main()
