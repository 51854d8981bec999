"""Folders that are not laid out as PAN's are: text files, a folder for each class, no language."""

from pathlib import Path

import pytest
from support.commands import run
from support.corpora import as_csv, author_xml, invent, write_corpus
from support.tables import (
    AUTHOR_RECORDS,
    CLEAN_CSV,
    ranking_score,
    scores_after_training,
    write_file,
)


@pytest.mark.parametrize("id_suffix", ["", ".txt"])
def test_a_folder_of_text_files_serves_as_corpus_and_truth(id_suffix):
    write_file("t.csv", CLEAN_CSV)
    expected = scores_after_training("t.csv", "--trait", "gender")

    Path("texts").mkdir()
    truth_rows = [["FileName", "Gender"]]
    for author in AUTHOR_RECORDS:
        write_file(f"texts/{author['user']}.txt", "\r\n".join(author["text"]))
        truth_rows.append([author["user"] + id_suffix, author["gender"]])
    write_file("texts/Truth.csv", as_csv(truth_rows))
    write_file("texts/README.txt", "no author")
    assert scores_after_training("texts") == expected

    prediction = run("predict", "-i", "texts", "-o", "run.csv")
    assert "18 answers" in prediction.stdout
    assert ranking_score("run.csv", "texts") == 1


def write_country_folders(file_type):
    """Write three authors for each of four countries, two of which look like language codes."""
    authors = invent([("ar", "cl", "es", "mx")])
    for number, (posts, [country]) in enumerate(authors):
        folder = Path("corpus", country)
        folder.mkdir(parents=True, exist_ok=True)
        if file_type == "xml":
            write_file(folder / f"{number}.xml", author_xml(posts, ""))
        else:
            # Every folder has the same three file names.
            write_file(folder / f"{number % 3}.txt", "\n".join(posts))


@pytest.mark.parametrize("file_type", ["xml", "txt"])
def test_class_folders_are_not_taken_for_languages(file_type):
    write_country_folders(file_type)
    options = ["--folders", "variety", "--lang", "es"]
    printed = run("train", "-i", "corpus", "-o", "model.microtc", *options).stdout
    assert "es variety: 12 authors, 4 classes, default config\n  ar 3, cl 3, es 3, mx 3" in printed

    prediction = run("predict", "-i", "corpus", "-o", "run.csv")
    assert "es: 12 answers" in prediction.stdout
    assert ranking_score("run.csv", "corpus", "--folders", "variety") == 1


def test_many_files_with_the_same_fault_are_reported_in_one_line(tmp_path):
    folder = write_corpus(tmp_path / "posts", invent(each=20))
    for path in folder.glob("*.xml"):
        without_language = path.read_text().replace(' lang="en"', "")
        with_stray_text = without_language.replace("</documents>", "stray</documents>")
        path.write_text(with_stray_text)
    result = run("train", "-i", folder, "-o", "m", code=1)
    lines = result.stderr.splitlines()
    assert len(lines) == 4
    assert "119 more file(s)" in result.stderr
    assert "120 times no language; name it with --lang" in lines[-1]
