"""Time, memory and accuracy of `train` and `predict` on PAN 2017's English, beside the peers.

Each program learns both traits as a whole process, from XML to a model file and from there to
answers. "ours" is the default config, "lead" is its main SVM alone, and peers.py has the others.

costs: every program trains on all the authors and predicts them, on one core.
    A row gives seconds and peak megabytes, and ours are medians of three runs. A row such as
    "original / ours" gives their ratios, so above 1 we are faster or smaller. The last line is the
    time to parse the XML, which no program can save.

accuracy: every program trains on 30% of the authors, and is scored on the others.
"""

import compileall
import shutil
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import (
    PEERS,
    evaluate_run,
    link_corpus,
    make_parser,
    measure,
    measure_predict,
    measure_train,
    shuffled_authors,
)

import microtc_cli
from microtc_cli.tabular import format_table

MAIN_SVM_CONFIG = Path(__file__).parent.parent / "configs/lead.toml"
# Our two programs, and their options for `train`.
OUR_PROGRAMS: dict[str, list[object]] = {
    "ours": [],
    "lead": ["-c", MAIN_SVM_CONFIG, "--no-estimate"],
}
PEER_PROGRAMS = ["original", "ngram", "fasttext"]
PARTS = ["costs", "accuracy"]
TRAITS = ["gender", "variety"]
N_QUICK_AUTHORS = 300


class Costs(NamedTuple):
    """What it takes a program to train and to predict."""

    train_seconds: float
    train_megabytes: float
    predict_seconds: float
    predict_megabytes: float


def train_and_predict(program: str, train: Path, test: Path, *, cores: int | None) -> Costs:
    """Run a program, and leave its answers beside the test corpus, in a folder of its name."""
    model = test.parent / f"{program}.model"
    run = test.parent / program
    shutil.rmtree(run, ignore_errors=True)
    if program in OUR_PROGRAMS:
        training = measure_train(train, model, *OUR_PROGRAMS[program], cores=cores)
        predicting = measure_predict(test, run, model, "--jobs", cores or 1, cores=cores)
    else:
        training = measure([*PEERS, "train", program, train, model], cores=cores)
        predicting = measure([*PEERS, "predict", program, model, test, run], cores=cores)
    return Costs(training.seconds, training.megabytes, predicting.seconds, predicting.megabytes)


def warm_up(corpus: Path) -> None:
    """Spare the first program the disk, and compile our package as pip has the peers'."""
    for path in corpus.iterdir():
        path.read_bytes()
    compileall.compile_dir(Path(microtc_cli.__file__).parent, quiet=1)


def median_costs(corpus: Path, peers: list[str]) -> dict[str, Costs]:
    """Measure every program.

    Ours are short, and so the noisiest. They run twice before the peers and once after.
    """
    repeats_by_name = defaultdict(list)
    for program in [*OUR_PROGRAMS, *OUR_PROGRAMS, *peers, *OUR_PROGRAMS]:
        repeats_by_name[program].append(train_and_predict(program, corpus, corpus, cores=1))
        if program == "ours":
            on_two_cores = train_and_predict(program, corpus, corpus, cores=2)
            repeats_by_name["ours on two cores"].append(on_two_cores)

    costs_by_name = {}
    for name, repeats in repeats_by_name.items():
        columns = zip(*repeats, strict=True)
        costs_by_name[name] = Costs._make(median(column) for column in columns)
    return costs_by_name


def print_costs(corpus: Path, peers: list[str]) -> None:
    """Print each program's costs, the ratios of the peers' to ours, and the time to parse."""
    warm_up(corpus)
    costs = median_costs(corpus, peers)
    figures_by_name = {name: list(figures) for name, figures in costs.items()}
    for peer in peers:
        for program in OUR_PROGRAMS:
            pairs = zip(costs[peer], costs[program], strict=True)
            figures_by_name[f"{peer} / {program}"] = [theirs / ours for theirs, ours in pairs]

    rows = []
    for name, figures in figures_by_name.items():
        cells = [f"{figure:.1f}" for figure in figures]
        rows.append([name, *cells])
    print(format_table(["", "train s", "train MB", "predict s", "predict MB"], rows))

    parse_seconds = [measure([*PEERS, "parse", corpus]).seconds for _ in range(3)]
    print(f"Parsing the XML alone: {median(parse_seconds):.1f} s", flush=True)


def print_accuracies(train: Path, test: Path, programs: list[str]) -> None:
    """Print each program's accuracy for each trait."""

    def accuracy_row(program: str) -> list[object]:
        """Run a program, and score its answers."""
        train_and_predict(program, train, test, cores=None)
        scores = evaluate_run(test.parent / program, test)["en"]
        accuracies = [scores[trait]["accuracy"] for trait in TRAITS]
        return [program, *accuracies]

    with ThreadPoolExecutor(2) as pool:  # these are not timed, so they may share the machine
        rows = list(pool.map(accuracy_row, programs))
    print(format_table(["", *TRAITS], rows))


def main() -> None:
    """Run the chosen parts."""
    parser = make_parser(__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument(
        "--quick", action="store_true", help=f"{N_QUICK_AUTHORS} authors instead of all"
    )
    parser.add_argument("--peers", nargs="*", choices=PEER_PROGRAMS, default=PEER_PROGRAMS)
    parser.add_argument("--part", action="append", choices=PARTS, help="default: both")
    options = parser.parse_args()

    parts = options.part or PARTS
    authors = shuffled_authors(options.pan / "en")
    if options.quick:
        authors = authors[:N_QUICK_AUTHORS]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "costs" in parts:
            print(f"Training on {len(authors)} authors, and predicting as many")
            print_costs(link_corpus(scratch / "whole/en", authors), options.peers)
        if "accuracy" in parts:
            n_train = len(authors) * 3 // 10
            print(f"Accuracy, training on {n_train} of them and predicting the others")
            train = link_corpus(scratch / "train/en", authors[:n_train])
            test = link_corpus(scratch / "test/en", authors[n_train:])
            print_accuracies(train, test, [*options.peers, *OUR_PROGRAMS])


if __name__ == "__main__":
    main()
