"""Does searching pay on small corpora? Outer folds compare the searched config with the default on unseen authors."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from harness import languages, link_corpus, microtc, rows, scores

from microtc_cli.formats.configfile import ConfigFile
from microtc_cli.model.config import Config
from microtc_cli.tabular import table

OUTER_FOLDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--max-trials", default=30)
    parser.add_argument("--jobs", default=1)
    options = parser.parse_args()
    results = defaultdict(lambda: defaultdict(list))
    for corpus, fold in ((corpus, fold) for corpus in options.corpora for fold in range(OUTER_FOLDS)):
        with tempfile.TemporaryDirectory() as scratch:
            train, test, config, model = (Path(scratch, name) for name in ("train", "test", "config.toml", "model"))
            for lang in languages(corpus):
                authors = sorted(rows(corpus / lang), key=lambda row: row.labels.split(":::")[:2])
                link_corpus(test / lang, authors[fold::OUTER_FOLDS])
                link_corpus(train / lang, set(authors) - set(authors[fold::OUTER_FOLDS]))
            microtc("search", "-i", train, "-o", config, "--max-trials", options.max_trials, "--jobs", options.jobs)
            winners = ConfigFile.read(config).tables
            for name, extra in (("default", []), ("searched", ["-c", config])):
                microtc("train", "-i", train, "-o", model, *extra)
                microtc("predict", "-i", test, "-o", Path(scratch, name), "-m", model)
                found = scores(Path(scratch, name), test)
                for lang, trait in winners:
                    results[corpus.name, lang, trait][name].append(found[lang][trait]["accuracy"])
            for task, winner in winners.items():
                results[corpus.name, *task]["changed"].append(winner != Config())
    lines = [
        [*task, fmean(own["default"]), fmean(own["searched"]), sum(own["changed"])] for task, own in results.items()
    ]
    lines.append(["mean", "", "", fmean(line[3] for line in lines), fmean(line[4] for line in lines), ""])
    print(table(["corpus", "lang", "trait", "default", "searched", "folds that left the default"], lines))


if __name__ == "__main__":
    main()
