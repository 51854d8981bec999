"""`evaluate`: from runs and truth to one result, and the files made from it."""

import logging
from collections.abc import Sequence
from pathlib import Path

from microtc_cli import __version__
from microtc_cli.errors import missing_extra, some
from microtc_cli.evaluation import significance
from microtc_cli.evaluation.matching import PROBLEMS, match, read_keys
from microtc_cli.evaluation.scores import Plain, baselines, measures, score_run, spread
from microtc_cli.files import check_output, write_text
from microtc_cli.formats.folders import corpus_files
from microtc_cli.formats.pan.editions import Edition
from microtc_cli.formats.pan.runs import name_runs, read_run

log = logging.getLogger(__name__)


def _prototext(run: Plain) -> str:
    return "".join(f'measure{{\n  key: "{key}"\n  value: "{value:.4f}"\n}}\n' for key, value in measures(run).items())


def evaluate(
    folders: Sequence[Path],
    truth: Path,
    edition: Edition | None = None,
    seed: int = 0,
    output: Path | None = None,
    report: Path | None = None,
) -> Plain:
    """The result that `--json` prints."""
    if report:
        try:
            from microtc_cli.evaluation.report import render
        except ImportError:
            raise missing_extra("--report", "report") from None
    runs = dict(zip(name_runs(folders), map(read_run, folders), strict=True))
    edition, keys, truth_paths = read_keys(truth, edition, list(runs.values()))
    prototexts = {name: output / (name if len(runs) > 1 else "") / "evaluation.prototext" for name in runs if output}
    inputs = [*truth_paths, *corpus_files(truth), *(Path(file) for run in runs.values() for file in run.files)]
    for path in filter(None, [*prototexts.values(), report]):
        check_output(path, inputs)

    marks, scored = {}, {}
    for name, run in runs.items():
        marks[name], problems = match(run, keys)
        counted = {kind: {"count": len(items), "items": items} for kind, items in problems.items()}
        scored[name] = {"name": name, "path": str(run.folder), **score_run(marks[name]), "problems": counted}
        for kind in (kind for kind in problems if problems[kind]):
            log.warning(f"{name}: {len(problems[kind])} {PROBLEMS[kind]}: {some(problems[kind])}")
    flat = [measures(run) for run in scored.values()]
    result = {
        "version": __version__,
        "seed": seed,
        "shuffles": significance.SHUFFLES,
        "edition": edition.title,
        "ranking_formula": "PAN 2016",
        "authors": {lang: len(key.ids) for lang, key in keys.items()},
        "baselines": baselines(keys),
        "runs": list(scored.values()),
        "leaderboard": sorted(scored, key=lambda name: (-round(scored[name]["ranking"], 12), name)),
        "statistics": {key: spread([run[key] for run in flat]) for key in flat[0] if len(flat) > 1},
        "significance": significance.compare(marks, seed),
    }
    for name, path in prototexts.items():
        write_text(path, _prototext(scored[name]))
    if report:
        write_text(report, render(result))
    return result
