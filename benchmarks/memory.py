"""Peak memory and time of `train` and `predict`, on large and on awkward input.

Every row of the table is a whole process on one core, with its seconds and its peak resident
memory. The input is made from PAN 2017. The parts are:

    default  the default model of all languages. It predicts 30% of the authors and then ten times
             as many, which should take little more memory
    file     `predict` on a single author file at the size limit, in three shapes
    growth   `train` on 1,000, 3,000 and 10,000 authors
    classes  `train` with 500 classes
    worst    the largest model that the paper's search space allows, on Spanish
"""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tomlkit
from harness import (
    AuthorFile,
    Measurement,
    languages,
    link_corpus,
    make_parser,
    measure_predict,
    measure_train,
    shuffled_authors,
)

from microtc_cli.formats.pan.xmlfile import MAX_BYTES
from microtc_cli.tabular import format_table
from microtc_cli.tuning.space import PAPER_SPACE

# Each part takes the PAN corpus and a scratch folder, and yields measurements with their titles.
Rows = Iterator[tuple[str, Measurement]]

MAX_TEXT_BYTES = MAX_BYTES - 100  # leaves room for the tags around the text
N_CLASSES = 500


def default_model(pan: Path, scratch: Path) -> Rows:
    """Train on the whole corpus, and predict 30% of its authors once and ten times over."""
    model = scratch / "default.microtc"
    yield "train, all languages", measure_train(pan, model)

    for n_copies in (1, 10):
        corpus = scratch / f"times-{n_copies}"
        n_authors = 0
        for lang in languages(pan):
            authors = shuffled_authors(pan / lang)
            sample = authors[: len(authors) * 3 // 10]
            for copy in range(n_copies):
                link_corpus(corpus / lang, sample, id_prefix=f"{copy}-")
                n_authors += len(sample)
        run = scratch / f"run-{n_copies}"
        yield f"predict, {n_authors} authors", measure_predict(corpus, run, model)


def write_largest_author(path: Path, pieces: list[bytes], separator: bytes) -> None:
    """Write an author file that joins as many of the pieces as the size limit allows."""
    fitting = []
    n_bytes = 0
    for piece in pieces:
        n_bytes += len(separator) + len(piece)
        if n_bytes > MAX_TEXT_BYTES:
            break
        fitting.append(piece)
    path.parent.mkdir(parents=True)
    path.write_bytes(b"<author><document>" + separator.join(fitting) + b"</document></author>")


def largest_file(pan: Path, scratch: Path) -> Rows:
    """Predict an author at the size limit: many posts, one post, and a word in every byte."""
    authors = shuffled_authors(pan / "en")
    model = scratch / "small.microtc"
    measure_train(link_corpus(scratch / "small/en", authors[:1000]), model)

    posts = []
    for author in authors[:2400]:  # enough to fill a file
        posts.extend(re.findall(rb"<!\[CDATA\[.*?\]\]>", author.path.read_bytes()))
    # One emoji makes Python keep every character of the post in four bytes.
    punctuation = ["😀".encode()] + [b"!" * 1000] * 20_000
    shapes = [
        ("many posts", posts, b"</document><document>"),
        ("one post", posts, b" "),
        ("punctuation", punctuation, b""),
    ]
    for name, pieces, separator in shapes:
        corpus = scratch / name / "en"
        write_largest_author(corpus / "a.xml", pieces, separator)
        measurement = measure_predict(corpus, scratch / name / "run", model)
        yield f"predict, one file at the size limit: {name}", measurement


def write_as_one_language(corpus: Path, authors: list[AuthorFile]) -> None:
    """Copy authors into one folder, without the attribute that names their language."""
    corpus.mkdir(parents=True)
    with (corpus / "truth.txt").open("w") as truth:
        for number, author in enumerate(authors):
            xml = re.sub(rb' lang="\w+"', b"", author.path.read_bytes(), count=1)
            (corpus / f"{number}.xml").write_bytes(xml)
            truth.write(f"{number}:::{author.labels}\n")


def growth(pan: Path, scratch: Path) -> Rows:
    """Train on ever more authors, drawn from all languages in proportion.

    Only gender is learned, since it has the same classes in every language.
    """
    authors_by_language = [shuffled_authors(pan / lang) for lang in languages(pan)]
    n_available = sum(len(authors) for authors in authors_by_language)
    for size in (1000, 3000, 10_000):
        sample = []
        for authors in authors_by_language:
            quota = round(size * len(authors) / n_available)
            sample.extend(authors[:quota])
        corpus = scratch / str(size) / "xx"
        write_as_one_language(corpus, sample)
        measurement = measure_train(corpus, scratch / "growth.microtc", "--trait=gender")
        yield f"train gender, {len(sample)} authors as one language", measurement


def many_classes(pan: Path, scratch: Path) -> Rows:
    """Train on real texts with arbitrary labels, so that only the costs mean anything."""
    authors = []
    for number, author in enumerate(shuffled_authors(pan / "en")[:2000]):
        authors.append(AuthorFile(author.path, labels=f"c{number % N_CLASSES}"))
    corpus = link_corpus(scratch / "many/en", authors)
    measurement = measure_train(corpus, scratch / "many.microtc", "--columns", "group")
    yield f"train, {len(authors)} authors in {N_CLASSES} classes", measurement


def count_terms(model: Path) -> int:
    """Count the terms in all the vocabularies of a model file."""
    with np.load(model) as arrays:
        return sum(len(arrays[name]) for name in arrays if name.endswith(".terms"))


def largest_model(pan: Path, scratch: Path) -> Rows:
    """Train and predict with all the paper's tokenizers, and nothing grouped or filtered."""
    keys = {
        "tokenizers": [str(tokenizer) for tokenizer in PAPER_SPACE.tokenizers],
        "urls": "keep",
        "lowercase": False,
        "weighting": "entropy+10",
        "min_authors": 1,
        "cost": 1.0,
        "calibrate": False,
        # The two traits differ by this switch, so that they cannot share a vocabulary.
        "es": {"gender": {"strip_diacritics": True}},
    }
    config = scratch / "worst.toml"
    config.write_text(tomlkit.dumps(keys))
    model = scratch / "worst.microtc"
    training = measure_train(pan / "es", model, "-c", config, "--no-estimate")
    predicting = measure_predict(pan / "es", scratch / "worst", model)

    million_terms = count_terms(model) / 1e6
    megabytes = model.stat().st_size / 1e6
    size = f"{million_terms:.0f} million terms, {megabytes:.0f} MB"
    yield f"train es, largest model ({size})", training
    yield "predict es, largest model", predicting


PARTS = {
    "default": default_model,
    "file": largest_file,
    "growth": growth,
    "classes": many_classes,
    "worst": largest_model,
}


def main() -> None:
    """Measure the chosen parts, and print one table."""
    parser = make_parser(__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    options = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.part or PARTS:
            for title, measurement in PARTS[part](options.pan, Path(scratch)):
                rows.append([title, f"{measurement.seconds:.1f}", round(measurement.megabytes)])
    print(format_table(["", "seconds", "peak MB"], rows))


if __name__ == "__main__":
    main()
