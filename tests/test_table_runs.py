"""Predicting for a table: the ids, labels and language of its run, and where the run may go."""

import json
from pathlib import Path

import pytest
from support.commands import read_scores, run
from support.corpora import as_csv, invent, post_rows, write_corpus
from support.tables import BOTH_TRAITS, CLEAN_CSV, as_json_lines, ranking_score, write_file

# A spreadsheet or a careless reader would take these for numbers, formulas or missing values.
AWKWARD_IDS = ["007", "7", "@ana", "'@ana", "=1+1", "1e3", "a,b", 'say "x"', "مصر", "NA", "-", "'"]


def train_on_awkward_table():
    """Write t.csv with awkward ids, labels and headings, train on it, and return the output."""
    authors = invent([("=yes", "M")], each=6)
    rows = [["Who", "Said", "My Mood"]]
    for author_id, (posts, labels) in zip(AWKWARD_IDS, authors, strict=True):
        rows.extend([author_id, post, *labels] for post in posts)
    write_file("t.csv", as_csv(rows))
    result = run("train", "-i", "t.csv", "-o", "model.microtc", "--id", "who", "--text", "SAID")
    return result.stdout


def test_train_shows_headings_and_labels_as_written():
    printed = train_on_awkward_table()
    assert "ids from 'Who', posts from 'Said'" in printed
    assert "\nmy_mood: 12 authors, 2 classes, default config\n  =yes 6, M 6" in printed


@pytest.mark.parametrize(
    ("output", "n_warnings"), [("run.csv", 1), ("run.tsv", 1), ("run.jsonl", 0), ("run", 0)]
)
def test_predict_advises_json_lines_only_where_it_escaped_cells(output, n_warnings):
    train_on_awkward_table()
    result = run("predict", "-i", "t.csv", "-o", output)
    assert result.stderr.count(".jsonl") == n_warnings


def test_a_csv_run_escapes_what_a_spreadsheet_would_compute():
    train_on_awkward_table()
    run("predict", "-i", "t.csv", "-o", "run.csv")
    rows = read_scores(Path("run.csv"))
    first_cells = list(rows[0].items())[:4]
    assert first_cells == [("id", "007"), ("lang", "und"), ("posts", "4"), ("my_mood", "'=yes")]
    assert [row["id"] for row in rows[2:5]] == ["'@ana", "''@ana", "'=1+1"]


def test_a_json_lines_run_has_the_ids_as_written():
    train_on_awkward_table()
    run("predict", "-i", "t.csv", "-o", "run.jsonl")
    lines = Path("run.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["id"] for line in lines] == AWKWARD_IDS


@pytest.mark.parametrize("output", ["run.csv", "run.tsv", "run.jsonl", "run"])
def test_awkward_ids_and_labels_of_any_run_match_the_truth(output):
    train_on_awkward_table()
    run("predict", "-i", "t.csv", "-o", output)
    result = run("evaluate", "-i", output, "-t", "t.csv", "--id", "who", "--json")
    assert json.loads(result.stdout)["runs"][0]["ranking"] == 1
    assert result.stderr == ""


def test_rows_without_ids_are_numbered():
    authors = invent([("0", "1")], each=6)
    records = [{"text": " ".join(posts), "klass": int(label)} for posts, [label] in authors]
    write_file("t.jsonl", as_json_lines(records))
    training = run("train", "-i", "t.jsonl", "-o", "model.microtc")
    assert "each row is a document" in training.stdout

    run("predict", "-i", "t.jsonl", "-o", "run.csv")
    ids = [row["id"] for row in read_scores(Path("run.csv"))]
    assert ids == [str(number) for number in range(1, 13)]
    assert ranking_score("run.csv", "t.jsonl") == 1


def test_a_table_needs_a_language_to_choose_among_several(corpus):
    write_corpus(corpus.with_name("es"), lang="es")
    run("train", "-i", corpus.parent, "-o", "model.microtc")
    write_file("t.csv", as_csv(post_rows()))
    refusal = run("predict", "-i", "t.csv", "-o", "run.csv", code=2)
    assert "Choose --lang from en, es" in refusal.stderr

    run("predict", "-i", "t.csv", "-o", "run.csv", "--lang", "es")
    assert {row["lang"] for row in read_scores(Path("run.csv"))} == {"es"}


def test_the_model_of_a_table_without_a_language_serves_an_english_corpus(corpus):
    write_file("t.csv", as_csv(post_rows()))
    run("train", "-i", "t.csv", "-o", "model.microtc", *BOTH_TRAITS)
    run("predict", "-i", corpus, "-o", "run")
    assert ranking_score("run", corpus) == 1


@pytest.mark.parametrize(
    "command",
    [
        "predict -o t.csv",
        "predict -o r.csv --scores t.csv",
        "predict -o r.csv --scores r.csv",
        "train -o t.csv --trait gender --trait variety",
    ],
)
def test_no_output_replaces_the_input_or_another_output(model, command):
    write_file("t.csv", CLEAN_CSV)
    run(*command.split(), "-i", "t.csv", code=2)
    assert Path("t.csv").read_text("utf-8") == CLEAN_CSV


def test_a_workbook_is_refused_as_a_run(model):
    write_file("t.csv", CLEAN_CSV)
    result = run("predict", "-i", "t.csv", "-o", "r.xlsx", code=2)
    assert ".csv, .tsv or .jsonl" in result.stderr
    assert Path("t.csv").read_text("utf-8") == CLEAN_CSV


def test_another_teams_table_of_answers_is_scored():
    write_file("answers.csv", "Id,Gender\na0,F\na1,male\na2,male\n")
    write_file("truth.txt", "a0:::female\na1:::male\na2:::female\n")
    assert ranking_score("answers.csv", "truth.txt") == 2 / 3
