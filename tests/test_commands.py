"""The main path through the real command line."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import COMMAND, answers, read_scores, run
from support.corpora import author_xml, invent, write_corpus

from microtc_cli import __version__
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile


def test_four_commands_as_processes(tmp_path):
    for lang in ("en", "pt"):
        write_corpus(tmp_path / "train" / lang, invent(each=8), lang)
        write_corpus(tmp_path / "test" / lang, invent(each=1, seed=1), lang)
    for line in [
        "search -i train -o config.toml --max-trials 4 --fraction 0.75",
        "train -i train -o model.microtc -c config.toml",
        "predict -i test -o run",
        "evaluate -i run -t test --json",
    ]:
        done = subprocess.run([*COMMAND, *line.split()], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["runs"][0]["ranking"] == 1
    assert answers(tmp_path / "run")["pt/pt01.xml"] == {
        "id": "pt01",
        "lang": "pt",
        "gender": "female",
        "variety": "great britain",
    }


def test_help_is_light_and_has_examples():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "scipy", "lxml"}
    for command in ("search", "train", "predict", "evaluate", "cv", "explain"):
        assert f"microtc {command} -i" in done.stdout
        assert f"microtc {command} -i" in run(command, "--help").stdout
    assert __version__ in run("--version").stdout


def test_predict_reads_tiras_variables(corpus, model):
    model.rename("other")
    Path("out").mkdir()
    Path("out/.tracking-results.yml").write_text("x")
    result = run(
        "predict", env={"inputDataset": str(corpus), "outputDir": "out", "MICROTC_MODEL": "other"}
    )
    assert (len(answers(Path("out"))), result.stderr) == (18, "")


def test_scores_name_their_classes(corpus, model):
    run("predict", "-i", corpus, "-o", "run", "--scores", "scores.csv")
    rows = read_scores(Path("scores.csv"))
    assert len(rows) == 18 * 5
    for answer in answers(Path("run")).values():
        for trait in ("gender", "variety"):
            own = [row for row in rows if (row["id"], row["trait"]) == (answer["id"], trait)]
            assert max(own, key=lambda row: float(row["score"]))["class"] == answer[trait]


def test_order_of_files_and_rows_changes_nothing(corpus, model, tmp_path):
    (other := tmp_path / "other" / "en").mkdir(parents=True)
    for path in random.Random(0).sample(sorted(corpus.iterdir()), 19):
        (other / path.name).write_bytes(path.read_bytes())
    rows = (other / "truth.txt").read_text().splitlines()
    (other / "truth.txt").write_text("\n".join(random.Random(0).sample(rows, len(rows))))
    run("train", "-i", other, "-o", "again")
    assert Path("again").read_bytes() == model.read_bytes()


@pytest.mark.parametrize("jobs", [2, 3])
def test_train_jobs_give_the_same_model(corpus, jobs):
    write_corpus(corpus.with_name("es"), lang="es")
    Path("c.toml").write_text("[en.gender]\nmin_authors = 1\n[es.gender]\nlowercase = false\n")
    run("train", "-i", corpus.parent, "-o", "one", "-c", "c.toml", "--jobs", 1)
    run("train", "-i", corpus.parent, "-o", "many", "-c", "c.toml", "--jobs", jobs)
    assert Path("one").read_bytes() == Path("many").read_bytes()


@pytest.mark.parametrize("texts", [[], [""], ["ζζζζζ"]])
def test_an_author_without_known_text_gets_an_answer(corpus, texts):
    (corpus / "en00.xml").write_text(author_xml(texts))
    run("train", "-i", corpus, "-o", "model.microtc")
    run("predict", "-i", corpus, "-o", "run")
    assert answers(Path("run"))["en/en00.xml"]["gender"] in ("female", "male")


def test_terms_that_tell_nothing_get_a_warning(corpus):
    write_corpus(corpus, [(["the same"], labels) for _, labels in invent()])
    Path("c.toml").write_text('weighting = "tfidf"')
    assert "every term weighs 0" in run("train", "-i", corpus, "-o", "m", "-c", "c.toml").stderr


def test_files_without_a_language_take_the_models_only_one(corpus, model):
    Path("in").mkdir()
    Path("in/a.xml").write_text(author_xml(["text"], ""))
    assert "taken to be en" in run("predict", "-i", "in", "-o", "run").stderr
    assert list(answers(Path("run"))) == ["en/a.xml"]


def test_lang_trait_and_truth_choose_what_is_trained(corpus):
    spanish = write_corpus(corpus.with_name("es"), lang="es")
    (corpus / "en00.xml").write_text("<author lang='en'><cut")
    (spanish / "truth.txt").rename("labels")
    run(
        "train",
        "-i",
        corpus.parent,
        "-o",
        "model.microtc",
        "--lang",
        "ES",
        "--trait",
        "variety",
        "--truth",
        "labels",
    )
    run("predict", "-i", spanish, "-o", "run")
    assert answers(Path("run"))["es/es00.xml"] == {"id": "es00", "lang": "es", "variety": "canada"}


def test_a_table_overrides_the_top_which_overrides_the_default(corpus):
    Path("c.toml").write_bytes(
        b'\xef\xbb\xbfcost = 1\r\nurls = "keep"\r\n[en.variety]\r\ncost = 2\r\n'
    )
    file = ConfigFile.read(Path("c.toml"))
    assert file.config(("en", "variety")) == Config().updated({"urls": "keep", "cost": 2}, "")
    assert file.config(("en", "gender")) == Config().updated({"urls": "keep", "cost": 1}, "")
    Path("c.toml").write_text("[en.variety]\ncost = 2\n[fr.gender]\ncost = 2\n")
    result = run("train", "-i", corpus, "-o", "m", "-c", "c.toml")
    assert "2 classes, default config" in result.stdout
    assert "3 classes, config from c.toml [en.variety]" in result.stdout
    assert "[fr.gender] is not used" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lowercas = true", "unknown key 'lowercas'. The keys are hashtags"),
        ('[en.gender]\nurls = "drop"', '"keep", "group" or "remove"'),
        ('lowercase = "false"', "true or false"),
        ("tokenizers = []", "wordN"),
        ('tokenizers = ["char0"]', "wordN"),
        ("tokenizers = [1]", "wordN"),
        ('weighting = "entropy"', "entropy+B"),
        ("min_authors = true", "whole number"),
        ("cost = nan", "above 0"),
        ("[en]\ncost = 1", "[en.gender]"),
        ("[en.gendr]\ncost = 1", "names no trait"),
        ('committee = ["oracle word1"]', "of the kinds svm"),
        ('committee = ["svm word1"]\ncalibrate = false', "need calibrate = true"),
        ('prior = "flat"', '"training" or "equal"'),
        ("urls = group", "not valid TOML"),
        ("min_authors = 99", "en gender: No terms are left"),
    ],
)
def test_bad_config(corpus, text, message):
    Path("c.toml").write_text(text)
    assert message in run("train", "-i", corpus, "-o", "m", "-c", "c.toml", code=1).stderr
    assert not Path("m").exists()


def test_predict_jobs_give_the_same_answers(corpus, model):
    write_corpus(corpus, [(texts * 900, labels) for texts, labels in invent(signal=0.5)])
    for jobs in (1, 3):
        run("predict", "-i", corpus, "-o", "run.csv", "--scores", f"{jobs}.csv", "--jobs", jobs)
    assert Path("1.csv").read_bytes() == Path("3.csv").read_bytes()
