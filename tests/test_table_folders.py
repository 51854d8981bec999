"""A folder of tables: the shards of one, a table for each author, and text files beside them."""

from pathlib import Path

import pytest
from support.commands import run

from microtc_cli import read
from microtc_cli.errors import DataError, UsageError


def write_folder(files):
    Path("corpus").mkdir()
    for name, content in files.items():
        Path("corpus", name).write_text(content)
    return "corpus"


def test_shards_are_one_table_whatever_the_order_of_their_columns():
    folder = write_folder(
        {"2020.csv": "user,text\nann,tide\n", "2021.csv": "text,User\nsalt,ann\nmoss,bob\n"}
    )
    assert read(folder).texts == [["tide", "salt"], ["moss"]]


def test_shards_are_read_in_the_order_of_their_numbers():
    folder = write_folder({"part.10.csv": "text\nlast\n", "part.2.csv": "text\nfirst\n"})
    assert read(folder).texts == [["first"], ["last"]]


def test_an_empty_shard_is_named_and_passed_over(caplog):
    folder = write_folder({"part-0.json": '{"text": "tide"}', "part-1.json": "[]", "_SUCCESS": ""})
    assert read(folder).texts == [["tide"]]
    assert "are empty: part-1.json" in caplog.text


def test_dumps_without_an_extension_are_shards():
    post = '{"author": "ann", "body": "tide"}\n'
    assert read(write_folder({"RC_2001-01": post, "RC_2001-02": post})).texts == [["tide", "tide"]]


def test_a_fault_names_its_shard_and_line():
    folder = write_folder({"1.csv": "user,text\nann,tide\n", "2.csv": "user,text\n,moss\n"})
    with pytest.raises(DataError, match=r"line 2 of 2\.csv has no id"):
        read(folder)


@pytest.mark.parametrize(
    "names",
    [["train.csv", "test.csv"], ["train-0-of-1.csv", "test-0-of-1.csv"]],
)
def test_the_splits_of_a_corpus_are_not_joined(names):
    with pytest.raises(DataError, match="several tables"):
        read(write_folder(dict.fromkeys(names, "user,text\nann,tide\n")))


def test_a_table_for_each_author_is_asked_about():
    folder = write_folder({"u1.csv": "id,text\n1,tide\n", "u2.csv": "id,text\n2,moss\n"})
    with pytest.raises(DataError, match="id_from_file=True"):
        read(folder)


def test_the_names_of_files_come_before_any_column_of_ids():
    table = "user,filename,text\nx,y,tide\n"
    folder = write_folder({"j.doe.csv": table, "ann.csv": table})
    assert read(folder, id_from_file=True).ids == ["ann", "j.doe"]


def test_a_single_file_may_give_its_name():
    write_folder({"ann.csv": "text\ntide\nsalt\n"})
    assert read("corpus/ann.csv", id_from_file=True).ids == ["ann"]


def test_ids_cannot_come_from_both_a_column_and_the_files():
    with pytest.raises(UsageError, match="both say who the authors are"):
        read(write_folder({}), id="user", id_from_file=True)


def test_a_table_for_each_author_is_trained_on_predicted_and_evaluated():
    regions = {f"u{number}": ["coast", "hills"][number % 2] for number in range(12)}
    files = {f"{user}.csv": f"id,text\n1,{region} walk\n" for user, region in regions.items()}
    files["labels.csv"] = "user,region\n" + "".join(f"{u},{r}\n" for u, r in regions.items())
    folder = write_folder(files)
    run("train", "-i", folder, "--id-from-file", "-o", "model.microtc")
    run("predict", "-i", folder, "--id-from-file", "-o", "out")
    run("evaluate", "-i", "out", "-t", folder, "--id-from-file")
    rows = Path("out/predictions.csv").read_text().splitlines()[1:]
    assert {row.split(",")[0]: row.split(",")[3] for row in rows} == regions


@pytest.mark.parametrize("name", ["Corpus-Licence-Terms.txt", "notes.txt"])
def test_a_text_file_beside_a_table_is_not_the_corpus(name):
    folder = write_folder({name: "Please cite us.\n", "posts.csv": "user,text\nann,tide\n"})
    assert read(folder).ids == ["ann"]


def test_a_licence_alone_is_no_corpus():
    with pytest.raises(DataError, match="no author files"):
        read(write_folder({"Corpus-Licence.txt": "Please cite us.\n"}))


@pytest.mark.parametrize("table", ["user,age\nann,30\n", "id,lang,posts,region\nann,und,1,coast\n"])
def test_a_text_file_is_an_author_beside_a_table_without_posts(table):
    assert read(write_folder({"ann.txt": "tide", "other.csv": table})).texts == [["tide"]]
