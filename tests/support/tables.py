"""One invented corpus in the shapes of a table, and helpers to train on tables and score them."""

import json
from pathlib import Path

from support.commands import read_scores, run
from support.corpora import as_csv, invent, post_rows

AUTHORS = invent(signal=0.7)  # 18 authors with four posts each
CLEAN_ROWS = post_rows(AUTHORS)
HEADER = CLEAN_ROWS[0]  # user, text, gender, variety
POST_ROWS = CLEAN_ROWS[1:]
CLEAN_CSV = as_csv(CLEAN_ROWS)
BOTH_TRAITS = ["--trait", "gender", "--trait", "variety"]

POST_RECORDS = [dict(zip(HEADER, row, strict=True)) for row in POST_ROWS]


def _author_records():
    """Return a record for each author, whose `text` is the list of their posts."""
    record_by_user = {}
    for post in POST_RECORDS:
        record = record_by_user.setdefault(post["user"], post | {"text": []})
        record["text"].append(post["text"])
    return list(record_by_user.values())


AUTHOR_RECORDS = _author_records()


def write_file(name, content):
    """Write bytes, or text as UTF-8 with its line endings untouched, and return the name."""
    if isinstance(content, str):
        content = content.encode()
    Path(name).write_bytes(content)
    return name


def as_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def scores_after_training(corpus, *options):
    """Train on a corpus, and return the model's class scores for the authors of the clean table.

    The language is blanked, because XML files name one and a table does not. The clean table is
    left behind as clean.csv.
    """
    run("train", "-i", corpus, "-o", "model.microtc", *options)
    write_file("clean.csv", CLEAN_CSV)
    run("predict", "-i", "clean.csv", "-o", "run.csv", "--scores", "scores.csv")
    return [row | {"lang": ""} for row in read_scores(Path("scores.csv"))]


def evaluation(answers, truth, *options):
    """Return what `evaluate --json` says of one run."""
    result = run("evaluate", "--json", "-i", answers, "-t", truth, *options)
    return json.loads(result.stdout)["runs"][0]


def ranking_score(answers, truth, *options):
    """Return the score by which a run is ranked, which is 1 if every answer is right."""
    return evaluation(answers, truth, *options)["ranking"]
