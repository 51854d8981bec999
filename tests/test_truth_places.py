"""Every documented place of a truth gives the same labels, however the path is spelled."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from support.commands import run
from support.corpora import as_csv, author_xml, invent
from support.platforms import IS_WINDOWS, make_symlink

from microtc_cli import evaluate, read

GENDERS = ("female", "male")
AUTHORS_PER_LANGUAGE = 6


class Place(NamedTuple):
    """Where a language's author files and their truth lie, below the corpus."""

    authors: str
    truth: str
    extension: str = ".xml"


PLACES = {
    "truth.txt beside the authors": Place("{lang}", "{lang}/truth.txt"),
    "LANG.txt beside the authors": Place("{lang}", "{lang}/{lang}.txt"),
    "LANG.txt one folder up": Place("{lang}", "{lang}.txt"),
    "LANG.txt beside the folder text": Place("{lang}/text", "{lang}/{lang}.txt"),
    "truth.txt beside the folder text": Place("{lang}/text", "{lang}/truth.txt"),
    "truth.csv beside text files": Place("{lang}", "{lang}/truth.csv", ".txt"),
    "labels.csv beside text files": Place("{lang}", "{lang}/labels.csv", ".txt"),
    "truth.txt beside text files": Place("{lang}", "{lang}/truth.txt", ".txt"),
    "the names of the files": Place("{lang}", "", "_{lang}_20s_{gender}.xml"),
}

# The languages of the corpus, and the folder that the user names.
SCOPES = {
    "one language": (["en"], "corpus"),
    "several languages": (["en", "es"], "corpus"),
    "one of several languages": (["en", "es"], "corpus/en"),
}

every_place = pytest.mark.parametrize("place", PLACES.values(), ids=list(PLACES))
every_scope = pytest.mark.parametrize(("langs", "folder"), SCOPES.values(), ids=list(SCOPES))


def authors_of(lang):
    """Give each author's id, posts and gender. The languages share ids, with opposite genders."""
    authors = invent([GENDERS], each=AUTHORS_PER_LANGUAGE // 2)
    if lang == "es":
        authors.reverse()
    return [(f"a{number}", posts, gender) for number, (posts, [gender]) in enumerate(authors)]


def write_truth(path, lang):
    rows = [[author_id, gender] for author_id, _, gender in authors_of(lang)]
    if path.suffix == ".csv":
        path.write_text(as_csv([["id", "gender"], *rows]))
    else:
        path.write_text("".join(":::".join(row) + "\n" for row in rows))


def write_corpus(place, langs, root=Path("corpus")):
    for lang in langs:
        folder = root / place.authors.format(lang=lang)
        folder.mkdir(parents=True, exist_ok=True)
        for author_id, posts, gender in authors_of(lang):
            path = folder / (author_id + place.extension.format(lang=lang, gender=gender))
            # The XML has no lang attribute, so the language too must come from the path.
            content = author_xml(posts, "") if path.suffix == ".xml" else "\n".join(posts)
            path.write_text(content, "utf-8")
        if place.truth:
            write_truth(root / place.truth.format(lang=lang), lang)


def write_posts(path):
    rows = [[author_id, post] for author_id, posts, _ in authors_of("en") for post in posts]
    path.write_text(as_csv([["user", "text"], *rows]), "utf-8")


def write_perfect_run(langs):
    rows = [
        [author_id, lang, gender] for lang in langs for author_id, _, gender in authors_of(lang)
    ]
    Path("run.csv").write_text(as_csv([["id", "lang", "gender"], *rows]))


# The spellings that the slower tests try.
MAIN_WAYS = ["relative", "absolute"] if IS_WINDOWS else ["relative", "absolute", "linked"]


def spellings(relative):
    """Spell the path of a file or a folder in every way, by the name of the way."""
    path = Path(relative)
    links = Path("links").absolute()
    links.mkdir()
    ways = {
        "relative": relative,
        "absolute": str(path.absolute()),
        "with dots": f"./links/../{relative}",
    }
    if path.is_dir():
        ways["with a slash"] = f"{relative}/"
    if IS_WINDOWS:  # links take a privilege there, and `..` does not follow them
        return ways

    make_symlink(links / "shortcut", path.absolute())
    make_symlink(links / "parent", path.absolute().parent)
    ways["linked"] = "links/shortcut"
    ways["below a link"] = f"links/parent/{path.name}"
    if path.is_dir():
        ways["up from a link"] = f"links/shortcut/../{path.name}"
    return ways


def langs_in(folder, langs):
    return ["en"] if folder == "corpus/en" else langs


def expected_genders(langs):
    return [
        (lang, author_id, gender) for lang in langs for author_id, _, gender in authors_of(lang)
    ]


def genders(data):
    return list(zip(data.langs, data.ids, data.labels["gender"], strict=True))


def evaluation(truth):
    return json.loads(run("evaluate", "-i", "run.csv", "-t", truth, "--json").stdout)


def assert_all_right(result, langs, way):
    assert result["authors"] == dict.fromkeys(langs, AUTHORS_PER_LANGUAGE), way
    assert result["runs"][0]["means"] == {"gender": 1}, way


@every_place
@every_scope
def test_read_gives_each_author_their_label(place, langs, folder):
    write_corpus(place, langs)
    for way, path in spellings(folder).items():
        assert genders(read(path)) == expected_genders(langs_in(folder, langs)), way


@every_place
@every_scope
def test_evaluate_counts_each_author_once(place, langs, folder):
    write_corpus(place, langs)
    write_perfect_run(langs_in(folder, langs))
    for way, path in spellings(folder).items():
        assert_all_right(evaluation(path), langs_in(folder, langs), way)


@every_place
def test_evaluate_in_python_counts_each_author_once(place):
    write_corpus(place, ["en", "es"])
    write_perfect_run(["en", "es"])
    for way, path in spellings("corpus").items():
        assert_all_right(evaluate("run.csv", read(path)).to_dict(), ["en", "es"], way)


@every_place
@every_scope
def test_train_learns_from_each_author_once(place, langs, folder):
    write_corpus(place, langs)
    paths = spellings(folder)
    for way in MAIN_WAYS:
        output = run("train", "-i", paths[way], "-o", "model.microtc", "--no-estimate").stdout
        lines = [line for line in output.splitlines() if "gender:" in line]
        assert len(lines) == len(langs_in(folder, langs)), way
        assert all(f"gender: {AUTHORS_PER_LANGUAGE} authors" in line for line in lines), way


@every_place
@every_scope
def test_cv_gives_the_same_figures_by_every_path(place, langs, folder):
    write_corpus(place, langs)
    paths = spellings(folder)
    results = {}
    for way in MAIN_WAYS:
        output = run("cv", "-i", paths[way], "--folds", 2, "--jobs", 1, "--json").stdout
        results[way] = json.loads(output)
    expected_authors = dict.fromkeys(langs_in(folder, langs), AUTHORS_PER_LANGUAGE)
    assert results["relative"]["authors"] == expected_authors
    for way in MAIN_WAYS:
        assert results[way] == results["relative"], way


@every_place
@every_scope
def test_a_dot_stands_for_the_current_folder(place, langs, folder, monkeypatch):
    write_corpus(place, langs)
    monkeypatch.chdir(folder)
    assert genders(read(".")) == expected_genders(langs_in(folder, langs))


@pytest.mark.parametrize("name", [name for name in PLACES if PLACES[name].truth])
@every_scope
def test_evaluate_needs_no_author_files(name, langs, folder):
    write_corpus(PLACES[name], langs)
    for path in list(Path("corpus").rglob("a[0-9]*")):
        path.unlink()
    write_perfect_run(langs_in(folder, langs))
    for way, path in spellings(folder).items():
        assert_all_right(evaluation(path), langs_in(folder, langs), way)


@pytest.mark.parametrize("truth", ["es.txt", "es/truth.txt", "es/truth.csv"])
def test_a_truth_file_keeps_its_language_by_every_path(truth):
    path = Path("corpus", truth)
    path.parent.mkdir(parents=True)
    write_truth(path, "es")
    write_perfect_run(["es"])
    for way, spelled in spellings(str(path)).items():
        assert_all_right(evaluation(spelled), ["es"], way)


def test_a_named_truth_is_no_author_by_any_path():
    write_corpus(Place("{lang}", "{lang}/gold.txt", ".txt"), ["en"])
    for way, truth in spellings("corpus/en/gold.txt").items():
        assert genders(read("corpus", truth=truth)) == expected_genders(["en"]), way


@pytest.mark.parametrize("truth", ["truth.csv", "labels.csv", "truth.txt"])
def test_a_lone_table_has_its_truth_beside_it(truth):
    Path("corpus").mkdir()
    write_posts(Path("corpus/posts.csv"))
    write_truth(Path("corpus", truth), "en")
    for way, path in spellings("corpus").items():
        assert genders(read(path, lang="en")) == expected_genders(["en"]), way


def test_class_folders_are_read_by_every_path():
    for author_id, posts, gender in authors_of("en"):
        folder = Path("corpus/en", gender)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{author_id}.txt").write_text("\n".join(posts), "utf-8")
    for way, path in spellings("corpus/en").items():
        assert genders(read(path, folders="gender")) == expected_genders(["en"]), way


def test_a_link_that_is_named_after_a_language_keeps_it():
    write_corpus(Place("first", "en.txt"), ["en"], Path("store"))
    Path("corpus").mkdir()
    make_symlink("corpus/en", Path("store/first").absolute())
    shutil.move("store/en.txt", "corpus")
    assert genders(read("corpus")) == expected_genders(["en"])
    assert genders(read("corpus/en")) == expected_genders(["en"])


def test_a_linked_language_folder_finds_the_truth_above_its_target():
    write_corpus(PLACES["LANG.txt one folder up"], ["en"])
    make_symlink("en", "corpus/en")
    assert genders(read("en")) == expected_genders(["en"])


def test_a_link_keeps_the_format_in_its_name():
    Path("blob").write_text('{"user": "a", "text": "tea", "gender": "female"}\n')
    make_symlink("posts.jsonl", "blob")
    assert read("posts.jsonl").labels == {"gender": ["female"]}


def test_pooled_ids_do_not_depend_on_the_name_of_a_link():
    for name in ("first", "second"):
        write_corpus(PLACES["truth.txt beside the authors"], ["en"], Path(name))
    make_symlink("shortcut", "second")
    assert read(["first", "shortcut"]).ids == read(["first", "second"]).ids
