"""Writing small truths and runs into the current folder, and scoring them."""

import json
from pathlib import Path

import lxml.etree

from support.commands import run
from support.corpora import as_csv

GENDERS = ["male", "female"]
AGES = ["18-24", "25-34", "35-49", "50-64", "65-xx"]


def write_truth(lang, rows):
    """Write `truth/LANG/truth.txt`, for authors called en0, en1 and so on."""
    folder = Path("truth", lang)
    folder.mkdir(parents=True)
    lines = [f"{lang}{number}:::{row}\n" for number, row in enumerate(rows)]
    (folder / "truth.txt").write_text("".join(lines), "utf-8")


def write_answer(path, **attributes):
    """Write one answer as PAN's XML."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    element = lxml.etree.Element("author", attributes)
    Path(path).write_bytes(lxml.etree.tostring(element))


def write_columns(path, **columns):
    """Write a CSV file with these columns, for authors called a00, a01 and so on."""
    rows = zip(*columns.values(), strict=True)
    numbered = [[f"a{number:02}", *row] for number, row in enumerate(rows)]
    Path(path).write_text(as_csv([["id", *columns], *numbered]), "utf-8")


def evaluate_json(*options, truth="truth"):
    return json.loads(run("evaluate", "-t", truth, "--json", *options).stdout)


def evaluate_text(*options, truth="truth"):
    return run("evaluate", "-t", truth, *options).stdout


def _true_or_next(classes, number, *, is_right):
    """Give the true class of the author with this number, or else the class after it."""
    offset = 0 if is_right else 1
    return classes[(number + offset) % len(classes)]


def write_pan16_run(folder, lang, total, *, gender, age=0, joint=0):
    """Write a run for the truth of `write_pan16`, with so many authors right on each measure."""
    only_age_right = range(gender, gender + age - joint)
    for number in range(total):
        age_is_right = number < joint or number in only_age_right
        write_answer(
            f"{folder}/{lang}{number}.xml",
            id=f"{lang}{number}",
            lang=lang,
            gender=_true_or_next(GENDERS, number, is_right=number < gender),
            age_group=_true_or_next(AGES, number, is_right=age_is_right),
        )


def write_pan16():
    """Write a truth, and the runs `best` and `english`: two rows of PAN 2016's Table 13."""
    for lang, total in [("en", 78), ("es", 56), ("nl", 500)]:
        rows = []
        for number in range(total):
            gender = GENDERS[number % 2].upper()
            age = "XX-XX" if lang == "nl" else AGES[number % 5]
            rows.append(f"{gender}:::{age}")
        write_truth(lang, rows)
    write_pan16_run("best", "en", 78, gender=50, age=46, joint=30)
    write_pan16_run("best", "es", 56, gender=40, age=29, joint=24)
    write_pan16_run("best", "nl", 500, gender=248)
    write_pan16_run("english", "en", 78, gender=45, age=29, joint=20)


def write_runs_with_probabilities():
    """Write `truth.csv` with twenty authors, whose labels need escaping, and three runs.

    `sure.csv` is right for 9 of 10 authors at probability 0.8, and for 5 of 10 at 0.6.
    `=twin_100%.csv` is the same. `right.csv` is always right, and has no probabilities.
    """
    fields = ["R&D_1", "[a]|b"]
    wrong = range(9, 15)
    truth = fields * 10
    answers = [_true_or_next(fields, number, is_right=number not in wrong) for number in range(20)]
    probabilities = [0.8] * 10 + [0.6] * 10
    write_columns("truth.csv", field=truth)
    write_columns("right.csv", field=truth)
    write_columns("sure.csv", field=answers, field_probability=probabilities)
    write_columns("=twin_100%.csv", field=answers, field_probability=probabilities)
