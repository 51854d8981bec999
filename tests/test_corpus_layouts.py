"""However a corpus is laid out, every author is scored, and the commands and the API agree."""

from pathlib import Path
from typing import NamedTuple

import pytest
from support.commands import run, run_json
from support.corpora import as_csv, author_xml, invent
from support.platforms import FILE_NAMES_IGNORE_CASE

from microtc_cli import cross_validate, evaluate, read, train

AWKWARD_IDS = [
    "jo",  # as short as a language code
    "truth_seeker",  # starts like a truth file
    "NA",  # often means a missing value
    "Ann",
    # Differs from the one above only in case, where two files can.
    "anne" if FILE_NAMES_IGNORE_CASE else "ann",
    "007",
    "7",  # equals the one above as a number
    "=1+1",  # a formula to a spreadsheet
    "a b",
    "مصر",
    "en-1",  # starts with a language code
    "readme_fan",  # starts like a file that holds no author
]
IDS = AWKWARD_IDS + [f"u{number}" for number in range(24)]
AWKWARD_REGIONS = ("NA", "=x", "Ñu")


class Author(NamedTuple):
    id: str
    posts: list[str]
    region: str


class Corpus(NamedTuple):
    path: str
    folders: str | None = None  # the trait whose classes name the subfolders, if any

    def options(self):
        """Return the options with which the commands read the labels."""
        options = ["--keep-na"]  # `NA` is a region here
        if self.folders:
            options.append(f"--folders={self.folders}")
        return options

    def read(self):
        """Read the corpus in Python, with the same choices."""
        return read(self.path, keep_na=True, folders=self.folders)


def invent_authors():
    """Invent twelve authors of each region, and give them the ids."""
    invented = invent([AWKWARD_REGIONS], each=12, signal=0.6)
    authors = []
    for author_id, (posts, [region]) in zip(IDS, invented, strict=True):
        authors.append(Author(author_id, posts, region))
    return authors


AUTHORS = invent_authors()


def write_file(path, text):
    """Write a file, and make its folder if that is missing."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def write_posts_table(path, delimiter):
    """Write all authors to one table, with a row for each post."""
    rows = [["user", "text", "region"]]
    for author in AUTHORS:
        for post in author.posts:
            rows.append([author.id, post, author.region])
    write_file(path, as_csv(rows, delimiter=delimiter))


def write_author_files(pattern):
    """Write a file for each author. The pattern of its path may use {id}, {region} and {lang}."""
    for number, author in enumerate(AUTHORS):
        lang = "es" if number % 2 else "en"
        path = pattern.format(id=author.id, region=author.region, lang=lang)
        if path.endswith(".xml"):
            write_file(path, author_xml(author.posts, attributes=""))
        else:
            write_file(path, "\n".join(author.posts))


def write_truth(path):
    """Write a table of ids and regions."""
    rows = [[author.id, author.region] for author in AUTHORS]
    write_file(path, as_csv([["id", "region"], *rows]))


def table():
    write_posts_table("c.csv", delimiter=",")
    return Corpus("c.csv")


def table_in_a_folder():
    write_posts_table("c/posts.tsv", delimiter="\t")
    return Corpus("c")


def text_files():
    write_author_files("c/{id}.txt")
    write_truth("c/truth.csv")
    return Corpus("c")


def class_folders():
    write_author_files("c/{region}/{id}.txt")
    return Corpus("c", folders="region")


def xml_files():
    write_author_files("c/en/{id}.xml")
    write_truth("c/en/truth.csv")
    return Corpus("c")


def one_truth_above_two_languages():
    write_author_files("c/{lang}/{id}.xml")
    write_truth("c/truth.csv")
    return Corpus("c")


LAYOUTS = [
    table,
    table_in_a_folder,
    text_files,
    class_folders,
    xml_files,
    one_truth_above_two_languages,
]


@pytest.mark.parametrize("output", ["run.csv", "run.jsonl", "run"])
@pytest.mark.parametrize("write_layout", LAYOUTS)
def test_every_author_is_trained_on_answered_and_scored(write_layout, output):
    corpus = write_layout()

    run("train", "-i", corpus.path, "-o", "model.microtc", *corpus.options())
    run("predict", "-i", corpus.path, "-o", output)
    evaluation = run_json("evaluate", "-i", output, "-t", corpus.path, *corpus.options())

    [scores] = evaluation["runs"]
    assert sum(evaluation["authors"].values()) == 36
    assert scores["ranking"] == 1
    for kind, problem in scores["problems"].items():
        assert problem["count"] == 0, kind

    data = corpus.read()
    assert sorted(data.ids) == sorted(IDS)
    predictions = train(data).predict(data)
    [scores_in_python] = evaluate(predictions, data).to_dict()["runs"]
    assert scores_in_python["means"] == scores["means"]


@pytest.mark.parametrize("write_layout", LAYOUTS)
def test_cv_agrees_with_its_saved_run_and_with_the_api(write_layout):
    corpus = write_layout()

    by_cv = run_json("cv", "-i", corpus.path, "-o", "runs", *corpus.options())
    by_evaluate = run_json(
        "evaluate", "-i", "runs/default.csv", "-t", corpus.path, *corpus.options()
    )
    by_api = cross_validate(corpus.read()).to_dict()

    for evaluation in (by_evaluate, by_api):
        assert evaluation["authors"] == by_cv["authors"]
        assert evaluation["runs"][0]["means"] == by_cv["runs"][0]["means"]
