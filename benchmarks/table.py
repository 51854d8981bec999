"""A million posts through `predict` on one core, as a shuffled CSV and as XML, and a tenth of them."""

import argparse
import csv
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from harness import MICROTC, Row, link_corpus, measure, microtc, rows
from lxml import etree

from microtc_cli.tabular import table


def write_both(xml: Path, authors: list[Row]) -> int:
    posts = []
    for number, row in enumerate(authors):
        link_corpus(xml, [row], f"{number}-")
        posts += [(f"{number}-{row.file.stem}", post.text) for post in etree.parse(row.file).iter("document")]
    random.Random(0).shuffle(posts)
    with xml.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("user", "text"), *posts])
    return len(posts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    authors, lines = rows(parser.parse_args().pan / "en"), []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        microtc("train", "-i", link_corpus(Path(folder, "train/en"), authors[:1000]), "-o", model)
        for size in (1000, 10000):
            xml = Path(folder, str(size), "en")
            with ProcessPoolExecutor(1) as pool:  # a child's peak starts from its parent's, so this one stays small
                count = pool.submit(write_both, xml, list(islice(cycle(authors), size))).result()
            for name, corpus, run in [("XML", xml, "run"), ("CSV", xml.with_suffix(".csv"), "run.csv")]:
                usage = measure(*MICROTC, "predict", "-i", corpus, "-o", xml.with_name(run), "-m", model)
                lines.append([name, count, f"{usage.seconds:.1f}", round(usage.megabytes)])
    print(table(["", "posts", "seconds", "peak MB"], lines))


if __name__ == "__main__":
    main()
