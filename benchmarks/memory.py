"""Peak memory and scaling on one core: the default model, ten times the authors, and the paper's largest model."""

import argparse
import re
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np
import tomlkit
from harness import MICROTC, Usage, languages, link_corpus, measure, rows

from microtc_cli.formats.pan.xmlfile import MAX_BYTES
from microtc_cli.tabular import format_table
from microtc_cli.tuning.space import PAPER_SPACE

Lines = Iterator[tuple[str, Usage]]


def default(pan: Path, scratch: Path) -> Lines:
    model = scratch / "default.microtc"
    yield "train, all languages", measure(*MICROTC, "train", "-i", pan, "-o", model)
    for copies in (1, 10):
        corpus = scratch / f"times-{copies}"
        for lang in languages(pan):
            authors = rows(pan / lang)
            for copy in range(copies):
                link_corpus(corpus / lang, authors[: len(authors) * 3 // 10], f"{copy}-")
        usage = measure(
            *MICROTC, "predict", "-i", corpus, "-o", scratch / f"run-{copies}", "-m", model
        )
        yield f"predict, {len(list(corpus.glob('*/*.xml')))} authors", usage


def largest_file(pan: Path, scratch: Path) -> Lines:
    """An author at the size limit: as many posts as fit, one post, and one post in which every byte is a word."""
    model, authors = scratch / "small.microtc", rows(pan / "en")
    measure(*MICROTC, "train", "-i", link_corpus(scratch / "small/en", authors[:1000]), "-o", model)
    posts = [
        post
        for row in authors[:2400]
        for post in re.findall(rb"<!\[CDATA\[.*?\]\]>", row.file.read_bytes())
    ]
    room = MAX_BYTES - 100
    shapes = {
        "many posts": (b"</document><document>", posts),
        "one post": (b" ", posts),
        "punctuation": (b"", ["😀".encode(), *[b"!" * 1000] * 20_000]),
    }
    for name, (joint, pieces) in shapes.items():
        (corpus := scratch / name / "en").mkdir(parents=True)
        fitting = sum(size <= room for size in accumulate(len(joint + piece) for piece in pieces))
        (corpus / "a.xml").write_bytes(
            b"<author><document>" + joint.join(pieces[:fitting]) + b"</document></author>"
        )
        usage = measure(
            *MICROTC, "predict", "-i", corpus, "-o", scratch / name / "run", "-m", model
        )
        yield f"predict, one file at the size limit: {name}", usage


def growth(pan: Path, scratch: Path) -> Lines:
    """The languages as one corpus. Only gender is learned, since every author has the same classes for it."""
    everyone = [rows(pan / lang) for lang in languages(pan)]
    for size in (1000, 3000, 10000):
        corpus, truth = scratch / str(size) / "xx", []
        corpus.mkdir(parents=True)
        for authors in everyone:
            for row in authors[: round(size * len(authors) / sum(map(len, everyone)))]:
                (corpus / f"{len(truth)}.xml").write_bytes(
                    re.sub(rb' lang="\w+"', b"", row.file.read_bytes(), count=1)
                )
                truth.append(f"{len(truth)}:::{row.labels}\n")
        (corpus / "truth.txt").write_text("".join(truth))
        usage = measure(
            *MICROTC, "train", "-i", corpus, "-o", scratch / "growth.microtc", "--trait=gender"
        )
        yield f"train gender, {len(truth)} authors as one language", usage


def many_classes(pan: Path, scratch: Path) -> Lines:
    """Arbitrary labels on real texts: only the costs mean anything."""
    authors = [
        row._replace(labels=f"c{number % 500}")
        for number, row in enumerate(rows(pan / "en")[:2000])
    ]
    corpus = link_corpus(scratch / "many/en", authors)
    usage = measure(
        *MICROTC, "train", "-i", corpus, "-o", scratch / "many.microtc", "--columns", "group"
    )
    yield f"train, {len(authors)} authors in 500 classes", usage


def worst(pan: Path, scratch: Path) -> Lines:
    """Nothing is grouped, removed or filtered, and the traits differ by one switch, so they share no vocabulary."""
    config, model = scratch / "worst.toml", scratch / "worst.microtc"
    everything = {
        "tokenizers": list(map(str, PAPER_SPACE.tokenizers)),
        "urls": "keep",
        "lowercase": False,
    }
    everything |= {"weighting": "entropy+10", "min_authors": 1, "cost": 1.0, "calibrate": False}
    config.write_text(tomlkit.dumps(everything | {"es": {"gender": {"strip_diacritics": True}}}))
    training = measure(
        *MICROTC, "train", "-i", pan / "es", "-o", model, "-c", config, "--no-estimate"
    )
    predicting = measure(
        *MICROTC, "predict", "-i", pan / "es", "-o", scratch / "worst", "-m", model
    )
    with np.load(model) as arrays:
        terms = sum(len(arrays[name]) for name in arrays if name.endswith(".terms"))
    yield (
        f"train es, largest model ({terms / 1e6:.0f} million terms, {model.stat().st_size / 1e6:.0f} MB)",
        training,
    )
    yield "predict es, largest model", predicting


def main() -> None:
    parts = {
        "default": default,
        "file": largest_file,
        "growth": growth,
        "classes": many_classes,
        "worst": worst,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("--part", action="append", choices=list(parts), help="default: all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lines = [
            line
            for part in options.part or parts
            for line in parts[part](options.pan, Path(scratch))
        ]
    print(
        format_table(
            ["", "seconds", "peak MB"],
            [[name, f"{one.seconds:.1f}", round(one.megabytes)] for name, one in lines],
        )
    )


if __name__ == "__main__":
    main()
