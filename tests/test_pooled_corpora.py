"""Several corpora, each given with `-i`, are read as one."""

from pathlib import Path

import numpy as np
import pytest
from support.commands import read_scores, run, run_json
from support.corpora import as_csv, invent, post_rows, write_corpus

from microtc_cli import read
from microtc_cli.data import SAME_PERSON

INPUTS = ["-i", "a", "-i", "b", "-i", "c.csv"]


@pytest.fixture(autouse=True)
def three_corpora():
    """Write corpora of 20, 16 and 12 authors, whose ids overlap and whose labels are spelt apart.

    Cue words depend on a label's spelling, so a cue learned on one corpus is no help on another.
    """
    authors_a = invent([("M", "F"), ("50-XX", "25-34")], each=5)
    authors_b = invent([("MALE", "FEMALE"), ("65-xx", "25-34")], each=4, seed=1)
    authors_c = invent([("m", "f")], each=6, seed=2)
    write_corpus(Path("a/en"), authors_a)
    write_corpus(Path("b/en"), authors_b)
    Path("c.csv").write_text(as_csv(post_rows(authors_c)), "utf-8")


def test_the_spellings_of_a_label_become_one_class():
    result = run("train", *INPUTS, "-o", "model.microtc", "--group", "corpus")
    assert "female 24, male 24" in result.stdout
    assert "25-34 18, 50-XX 18" in result.stdout


def give_each_corpus_its_own_ids():
    """Put the name of each folder before its authors' ids, so that no one occurs twice."""
    for name in ["a", "b"]:
        folder = Path(name, "en")
        for path in list(folder.glob("*.xml")):
            path.rename(folder / f"{name}{path.name}")
        lines = (folder / "truth.txt").read_text().splitlines()
        (folder / "truth.txt").write_text("".join(f"{name}{line}\n" for line in lines))


def test_cv_by_corpus_explains_why_shared_ids_leave_no_one_to_train_on():
    result = run("cv", *INPUTS, "--group", "corpus", "--trait", "gender", code=1)
    assert "give them different ids" in " ".join(result.stderr.split())


def test_cv_leaves_out_each_corpus_in_turn():
    give_each_corpus_its_own_ids()
    options = ["--group", "corpus", "--by", "corpus", "--trait", "gender"]

    evaluation = run_json("cv", *INPUTS, "-o", "runs", *options)

    groups = evaluation["runs"][0]["groups"]
    assert [group["value"] for group in groups] == ["a", "b", "c"]
    assert [group["authors"] for group in groups] == [20, 16, 12]
    # A model that had seen authors of the tested corpus would make no mistakes.
    assert np.mean([group["score"] for group in groups]) < 0.9


def test_only_a_repeated_id_gets_its_corpus_as_a_prefix_and_evaluate_follows():
    run("train", *INPUTS, "-o", "model.microtc", "--group", "corpus")

    run("predict", *INPUTS, "-o", "run.csv")

    ids = {row["id"] for row in read_scores(Path("run.csv"))}
    assert {"a/en00", "b/en00", "c/en00", "en19"} < ids
    evaluation = run_json("evaluate", "-i", "run.csv", "-t", "a", "-t", "b", "-t", "c.csv")
    assert evaluation["authors"] == {"en": 48}


def test_a_pool_keeps_the_plain_ids_but_not_the_numbers_of_rows():
    Path("jan.csv").write_text("user,text,label\nann,hi,x\nbo,ho,y\n")
    Path("feb.csv").write_text("user,text,label\nann,hey,x\n")
    Path("rows.csv").write_text("text,label\nyo,x\n")

    data = read(["jan.csv", "feb.csv", "rows.csv"])

    assert data.columns[SAME_PERSON] == ["ann", "bo", "ann", None]
