"""A million posts through `predict` on one core, as XML and as CSV, by author and shuffled, and a tenth of them."""

import argparse
import csv
import random
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice, product
from pathlib import Path
from statistics import median

from harness import MICROTC, Row, link_corpus, measure, microtc, rows
from lxml import etree

from microtc_cli.tabular import format_table


def write_all(xml: Path, authors: list[Row]) -> int:
    posts = []
    for number, row in enumerate(authors):
        link_corpus(xml, [row], f"{number}-")
        posts += [
            (f"{number}-{row.file.stem}", post.text)
            for post in etree.parse(row.file).iter("document")
        ]
    for name, ordered in [
        ("by-author.csv", posts),
        ("shuffled.csv", random.Random(0).sample(posts, len(posts))),
    ]:
        with xml.with_name(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("user", "text"), *ordered])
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
            with ProcessPoolExecutor(
                1
            ) as pool:  # a child's peak starts from its parent's, so this one stays small
                count = pool.submit(write_all, xml, list(islice(cycle(authors), size))).result()
            corpora = {"XML": xml, **{path.name: path for path in sorted(xml.parent.glob("*.csv"))}}
            usages = defaultdict(list)
            for turn, (name, corpus) in product(range(3), corpora.items()):
                run = xml.with_name(f"run-{turn}{corpus.suffix}")
                usages[name].append(
                    measure(*MICROTC, "predict", "-i", corpus, "-o", run, "-m", model)
                )
            for name, own in usages.items():
                lines.append(
                    [
                        name,
                        count,
                        f"{median(one.seconds for one in own):.1f}",
                        round(own[0].megabytes),
                    ]
                )
    print(format_table(["", "posts", "seconds", "peak MB"], lines))


if __name__ == "__main__":
    main()
