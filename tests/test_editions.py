"""Each edition of PAN is known by its truth, and is answered in its own format."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.commands import answers, run, run_json
from support.corpora import author_xml, invent, write_corpus
from support.tables import ranking_score

from microtc_cli import read
from microtc_cli import train as train_model
from microtc_cli.editions import EDITIONS
from microtc_cli.run_table import ClassifierScores, choose_labels

# The classes of each trait, as a truth file spells them. Author en00 has the first of each.
GENDERS = ("MALE", "FEMALE")
PAN16 = [GENDERS, ("65-xx", "18-24")]
PERSONALITY = [("0.1",)] * 5
PAN15 = [("F", "M"), ("50-XX", "25-34"), *PERSONALITY]


def train(corpus, *options):
    """Train the model that later commands use by default, and return what was printed."""
    return run("train", "-i", corpus, "-o", "model.microtc", *options).stdout


def first_answer(corpus, *options):
    """Predict into `run`, and return en00's file and its attributes other than id and lang."""
    run("predict", "-i", corpus, "-o", "run", *options)
    attributes_by_path = answers(Path("run"))
    path = min(attributes_by_path)
    attributes = attributes_by_path[path]
    assert attributes.pop("id") == "en00"
    assert attributes.pop("lang") == "en"
    return path, attributes


@pytest.mark.parametrize(
    ("classes", "title", "expected_path", "expected_attributes"),
    [
        pytest.param(
            PAN16,
            "2014/2016",
            "en00.xml",
            {"type": "blog", "gender": "male", "age_group": "65-xx"},
            id="2016",
        ),
        pytest.param(
            [GENDERS, ("XX-XX",)],
            "2014/2016",
            "en00.xml",
            {"type": "blog", "gender": "male"},
            id="2016 without ages",
        ),
        pytest.param(
            PAN15,
            "2015",
            "en00.xml",
            {"type": "twitter", "gender": "female", "age_group": "50-XX"},
            id="2015",
        ),
        pytest.param(
            [GENDERS, ("New Zealand", "x")],
            "2017",
            "en/en00.xml",
            {"gender": "male", "variety": "new zealand"},
            id="2017",
        ),
        pytest.param(
            [("female", "male")], "2018", "en/en00.xml", {"gender_txt": "female"}, id="2018"
        ),
        pytest.param([("1", "0")], "2020/2021", "en/en00.xml", {"type": "1"}, id="2020"),
        pytest.param([("NI", "I")], "2022", "en/en00.xml", {"type": "NI"}, id="2022"),
    ],
)
def test_the_truth_decides_the_format_of_the_answers(
    tmp_path, classes, title, expected_path, expected_attributes
):
    corpus = write_corpus(tmp_path / "en", invent(classes), attributes='type="blog"')
    assert f"PAN {title}\n" in train(corpus)

    path, attributes = first_answer(corpus)
    assert path == expected_path
    assert attributes == expected_attributes
    assert ranking_score("run", corpus) == 1


@pytest.mark.parametrize("given_folder", ["corpus/en/text", "corpus/en", "corpus"])
def test_the_2018_layout_is_read_from_any_of_its_folders(tmp_path, given_folder):
    text_folder = write_corpus(tmp_path / "corpus/en/text", invent([("female", "male")]))
    (text_folder / "truth.txt").rename("corpus/en/en.txt")
    Path("corpus/en/photo").mkdir()
    corpus = tmp_path / given_folder

    train(corpus)
    path, attributes = first_answer(corpus)
    assert path == "en/en00.xml"
    assert attributes == {"gender_txt": "female"}
    assert "formula): 1.0000" in run("evaluate", "-i", "run", "-t", corpus).stdout


def test_several_languages_get_a_folder_each_and_a_single_one_gets_none(tmp_path):
    for lang in ("en", "es"):
        write_corpus(tmp_path / "corpus" / lang, invent(PAN16), lang)
    Path("models").mkdir()
    output = run("train", "-i", "corpus", "-o", "models").stdout
    assert f"Wrote {Path('models/model.microtc')}" in output

    run("predict", "-i", "corpus", "-o", "both", "-m", "models")
    assert sorted(os.listdir("both")) == ["en", "es"]
    run("predict", "-i", "corpus/es", "-o", "spanish", "-m", "models")
    assert min(os.listdir("spanish")) == "es00.xml"


# PAN 2019: a bot's gender is `bot`, and a human's never is.


def test_a_2019_bot_is_answered_as_a_bot_in_both_traits(tmp_path):
    bots = invent([("bot",), ("bot",)])
    humans = invent([("human",), ("male", "female")])
    corpus = write_corpus(tmp_path / "en", bots + humans)
    assert "PAN 2019" in train(corpus)

    path, attributes = first_answer(corpus)
    assert path == "en/en00.xml"
    assert attributes == {"type": "bot", "gender": "bot"}


def test_the_expected_accuracy_of_a_2019_gender_follows_the_type(tmp_path):
    humans = invent([("human",), ("male", "female")], each=15)
    others = invent([("human",), ("male", "female")], each=5, seed=1)
    bots = [([post.upper() for post in posts], ["bot", "bot"]) for posts, _ in others]
    corpus = write_corpus(tmp_path / "en", bots + humans)
    # Only the type's classifier sees the capitals, which alone tell the bots.
    Path("config.toml").write_text("[en.type]\nlowercase = false\n")
    train(corpus, "-c", "config.toml")

    info = run_json("info", "-m", "model.microtc")
    assert info["languages"]["en"]["gender"]["estimate"]["recalls"]["bot"] == 1


def test_the_expected_error_is_that_of_numbers_within_the_edition_s_range(tmp_path):
    extremes = [("-0.5", "0.5"), *PERSONALITY[1:]]
    data = read(write_corpus(tmp_path / "en", invent([*PAN15[:2], *extremes], each=5)))
    # A range far narrower than the labels, so that every answer is clipped to -0.1 or 0.1.
    narrow_traits = tuple(replace(trait, limit=0.1) for trait in data.edition.traits)
    narrow_data = replace(data, edition=replace(data.edition, traits=narrow_traits))

    expected = train_model(narrow_data).info["languages"]["en"]["extroverted"]["estimate"]
    assert expected["rmse"] == pytest.approx(0.4)


def chosen_labels(year, scores_by_trait):
    """Return {trait: label} for one author with the scores {trait: {class: score}}."""
    classifier_scores = []
    for trait, score_by_class in scores_by_trait.items():
        classes = list(score_by_class)
        scores = np.array([list(score_by_class.values())])
        classifier_scores.append(ClassifierScores(trait, classes, np.arange(1), scores, None))
    labels_by_trait = choose_labels(EDITIONS[year], classifier_scores, 1)[0]
    return {trait: label for trait, [label] in labels_by_trait.items()}


HUMAN_WITH_A_BOTS_GENDER = {
    "type": {"bot": -1, "human": 1},
    "gender": {"bot": 2, "male": 0, "female": 1},
}
BOT_WITH_A_HUMANS_GENDER = {
    "type": {"bot": 1, "human": -1},
    "gender": {"bot": 0, "male": 2, "female": 1},
}


def test_a_human_gets_the_best_gender_other_than_bot():
    assert chosen_labels("2019", HUMAN_WITH_A_BOTS_GENDER) == {"type": "human", "gender": "female"}


def test_a_bot_gets_the_gender_bot_whatever_its_scores():
    assert chosen_labels("2019", BOT_WITH_A_HUMANS_GENDER) == {"type": "bot", "gender": "bot"}


def test_an_edition_without_bots_never_answers_bot():
    assert chosen_labels("2018", HUMAN_WITH_A_BOTS_GENDER) == {"gender": "female"}


# Answering in another year's format


@pytest.fixture
def corpus_2016(tmp_path):
    """Write a corpus of PAN 2016, train the default model on it, and return its folder."""
    corpus = write_corpus(tmp_path / "en", invent(PAN16))
    train(corpus)
    return corpus


@pytest.mark.parametrize(
    ("year", "expected_path", "expected_attributes"),
    [
        ("2015", "en00.xml", {"type": "twitter", "gender": "male", "age_group": "50-XX"}),
        ("2018", "en/en00.xml", {"gender_txt": "male"}),
    ],
)
def test_a_model_answers_in_another_years_format(
    corpus_2016, year, expected_path, expected_attributes
):
    path, attributes = first_answer(corpus_2016, "--edition", year)
    assert path == expected_path
    assert attributes == expected_attributes


def test_a_year_that_shares_no_trait_is_refused(corpus_2016):
    result = run("predict", "-i", corpus_2016, "-o", "run", "--edition", "2022", code=2)
    assert "no en labels that PAN 2022 uses" in result.stderr


# Labels that are not PAN's

GENRE_THAT_XML_MUST_ESCAPE = 'R&B "<x>"'


@pytest.fixture
def custom_corpus(tmp_path):
    """Write a corpus whose truth has no header, and has the traits music and pet."""
    authors = invent([(GENRE_THAT_XML_MUST_ESCAPE, "Jazz"), ("cat", "dog")])
    return write_corpus(tmp_path / "en", authors)


def add_header(corpus):
    truth = corpus / "truth.txt"
    truth.write_text("id:::music:::pet\n" + truth.read_text("utf-8"), "utf-8")


def test_unknown_labels_need_their_columns_named(custom_corpus):
    assert "--columns" in run("train", "-i", custom_corpus, "-o", "m", code=1).stderr


def test_too_few_column_names_are_refused(custom_corpus):
    result = run("train", "-i", custom_corpus, "-o", "m", "--columns", "music", code=1)
    assert "has 2 labels a row" in result.stderr


@pytest.mark.parametrize("names", ["id,pet", "a,a", "a b,c", "../a,b", ""])
def test_bad_column_names_are_refused(custom_corpus, names):
    result = run("train", "-i", custom_corpus, "-o", "m", "--columns", names, code=2)
    assert "--columns cannot have" in result.stderr


def test_column_names_must_be_in_the_order_of_the_header(custom_corpus):
    add_header(custom_corpus)
    result = run("train", "-i", custom_corpus, "-o", "m", "--columns", "pet,music", code=1)
    assert "another order" in result.stderr


def test_custom_traits_are_answered_and_scored(custom_corpus):
    add_header(custom_corpus)
    train(custom_corpus, "--columns", "music,pet")

    for _ in range(2):  # the second run must know the first one's files for answers
        path, attributes = first_answer(custom_corpus)
        assert path == "en/en00.xml"
        assert attributes == {"music": GENRE_THAT_XML_MUST_ESCAPE, "pet": "cat"}

    result = run("evaluate", "-i", "run", "-t", custom_corpus, "--columns", "music,pet")
    assert "(mean accuracy): 1.0000" in result.stdout


# PAN 2013 and 2014 have the language and the labels in the names of the files.


def write_named_files(folder, authors, element, labels_in_name=None):
    """Write Spanish authors as `u_0_es_10s_female.xml`, or all with the same `labels_in_name`."""
    Path(folder).mkdir()
    for number, (posts, (gender, age)) in enumerate(authors):
        labels = labels_in_name or f"{age}_{gender}"
        xml = author_xml(posts, attributes="").replace("document", element)
        Path(folder, f"u_{number}_es_{labels}.xml").write_text(xml, "utf-8")


@pytest.mark.parametrize(
    ("ages", "element", "title"),
    [
        (("10s", "30s"), "conversation", "2013"),
        (("18-24", "65-xx"), "document", "2014/2016"),
    ],
)
def test_file_names_hold_the_language_and_the_truth(ages, element, title):
    classes = [("female", "male"), ages]
    test_authors = invent(classes, seed=1)
    write_named_files("train", invent(classes), element)
    write_named_files("test", test_authors, element, labels_in_name="XXX_xxx")
    write_named_files("misnamed", test_authors, element, labels_in_name=f"{ages[0]}_male")
    assert f"PAN {title}\nes gender: 12 authors" in train("train")

    run("predict", "-i", "test", "-o", "test-run")
    test_answers = answers(Path("test-run"))
    expected = {"id": "u_0", "lang": "es", "gender": "female", "age_group": ages[0]}
    assert test_answers["u_0.xml"].items() >= expected.items()
    assert "formula): 1.0000" in run("evaluate", "-i", "test-run", "-t", "train").stdout

    # The labels in a name have no part in the answer.
    run("predict", "-i", "misnamed", "-o", "misnamed-run")
    assert answers(Path("misnamed-run")) == test_answers

    # Placeholders are no labels.
    assert "no truth for test" in run("train", "-i", "test", "-o", "m", code=1).stderr
