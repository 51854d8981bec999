"""`evaluate`: from runs and truth to one result, and the files made from it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from microtc_cli.errors import missing_extra
from microtc_cli.evaluation.matching import Key, match
from microtc_cli.evaluation.results import Evaluation, RunScores
from microtc_cli.evaluation.scores import assemble, score_run
from microtc_cli.files import check_outputs, write_text
from microtc_cli.formats.folders import input_files
from microtc_cli.formats.keys import read_keys
from microtc_cli.formats.runs import name_runs, read_run
from microtc_cli.formats.selection import Selection


def _prototext(run: RunScores) -> str:
    return "".join(f'measure{{\n  key: "{key}"\n  value: "{value:.4f}"\n}}\n' for key, value in run.measures.items())


def evaluate(
    paths: Sequence[Path],
    truth: Path,
    selection: Selection,
    seed: int = 0,
    output: Path | None = None,
    report: Path | None = None,
) -> Evaluation:
    if report:
        try:
            from microtc_cli.evaluation.report import render
        except ImportError:
            raise missing_extra("--report", "report") from None
    runs = {name: read_run(path, selection) for name, path in zip(name_runs(paths), paths, strict=True)}
    known = read_keys(truth, selection, list(runs.values()))
    prototexts = {name: output / (name if len(runs) > 1 else "") / "evaluation.prototext" for name in runs if output}
    check_outputs([*prototexts.values(), report], [*known.files, *(file for run in paths for file in input_files(run))])

    keys = {dataset.lang: Key.of(dataset, known.edition.traits) for dataset in known.datasets}
    matched, scored = [], []
    for name, run in runs.items():
        own, faults = match([replace(run, exact=run.exact and known.official)], keys)
        matched.append(own)
        scored.append(score_run(name, run.source, own, faults))
    result = assemble(scored, matched, known.edition.title, seed)
    for one in result.runs if output else []:
        write_text(prototexts[one.name], _prototext(one))
    if report:
        write_text(report, render(result))
    return result
