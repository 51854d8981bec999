"""`evaluate`: from runs and truth to one result, and the files made from it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from microtc_cli.data import Dataset, Predictions
from microtc_cli.editions import Edition
from microtc_cli.errors import missing_extra
from microtc_cli.evaluation.confidence import Mistake, mistakes
from microtc_cli.evaluation.matching import Key, match
from microtc_cli.evaluation.results import Evaluation, RunScores
from microtc_cli.evaluation.scores import assemble, score_run
from microtc_cli.files import check_outputs, write_text
from microtc_cli.formats.folders import input_files
from microtc_cli.formats.keys import read_keys
from microtc_cli.formats.runs import check_table_name, name_runs, read_run, write_table
from microtc_cli.formats.selection import Selection


@dataclass(frozen=True)
class Outputs:
    """The files that `evaluate` and `cv` can write about a result."""

    report: Path | None = None
    errors: Path | None = None

    def __post_init__(self) -> None:
        if self.errors:
            check_table_name(self.errors)
        try:
            if self.report:
                import_module("microtc_cli.evaluation.report")
        except ImportError:
            raise missing_extra("--report", "report") from None

    def check(self, inputs: Collection[Path | str], others: Iterable[Path]) -> None:
        check_outputs([*others, self.report, self.errors], inputs)


def score(
    runs: Mapping[str, Sequence[Predictions]], truth: Sequence[Dataset], edition: Edition, seed: int, outputs: Outputs
) -> Evaluation:
    """Each run may have several repeats."""
    keys = {dataset.lang: Key.of(dataset, edition.traits) for dataset in truth}
    matched, scored = {}, []
    for name, repeats in runs.items():
        matched[name], faults = match(repeats, keys)
        scored.append(score_run(name, repeats[0].source, matched[name], faults, edition.ranking))
    result = assemble(scored, list(matched.values()), edition.title, edition.ranking, seed)
    if outputs.errors:
        write_table(outputs.errors, Mistake._fields, mistakes(matched))
    if outputs.report:
        from microtc_cli.evaluation.report import render

        write_text(outputs.report, render(result))
    return result


def _prototext(run: RunScores) -> str:
    return "".join(f'measure{{\n  key: "{key}"\n  value: "{value:.4f}"\n}}\n' for key, value in run.measures.items())


def evaluate(
    paths: Sequence[Path], truth: Path, selection: Selection, seed: int, folder: Path | None, outputs: Outputs
) -> Evaluation:
    """`folder` gets TIRA's evaluation.prototext."""
    runs = {name: read_run(path, selection) for name, path in zip(name_runs(paths), paths, strict=True)}
    known = read_keys(truth, selection, list(runs.values()))
    prototexts = {name: folder / (name if len(runs) > 1 else "") / "evaluation.prototext" for name in runs if folder}
    outputs.check([*known.files, *(file for run in paths for file in input_files(run))], prototexts.values())
    repeats = {name: [replace(run, exact=run.exact and known.official)] for name, run in runs.items()}
    result = score(repeats, known.datasets, known.edition, seed, outputs)
    for run in result.runs if folder else []:
        write_text(prototexts[run.name], _prototext(run))
    return result
