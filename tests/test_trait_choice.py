"""Python learns the columns of a table that the command would, and asks where it asks."""

from dataclasses import FrozenInstanceError
from pathlib import Path

import pandas as pd
import pytest
from support.corpora import as_csv, post_rows

from microtc_cli import cross_validate, evaluate, read, train
from microtc_cli.api.inputs import with_chosen_traits
from microtc_cli.formats.options import ReadOptions


@pytest.fixture
def table():
    """Posts with two columns of labels, gender and variety."""
    Path("posts.csv").write_text(as_csv(post_rows()), "utf-8")
    return "posts.csv"


@pytest.mark.parametrize("learn", [train, cross_validate])
def test_several_columns_are_asked_about(table, learn):
    with pytest.raises(ValueError, match="choose the labels with trait=, from gender, variety"):
        learn(read(table))


def test_read_alone_gives_every_column(table):
    assert list(read(table).labels) == ["gender", "variety"]


def test_a_column_to_group_by_is_no_trait(table):
    data = with_chosen_traits(read(table), ["variety"])
    assert list(data.labels) == ["gender"]
    assert data.edition.names == ["gender"]
    assert data.columns["variety"] == read(table).labels["variety"]


def test_cross_validate_takes_the_column_that_remains(table):
    unchosen = cross_validate(read(table), by="gender", folds=2, jobs=1)
    assert list(unchosen.answers["default"][0].labels) == ["variety"]


def test_a_trait_that_any_option_names_is_the_only_one(table):
    data = with_chosen_traits(read(table, categorical="variety"))
    assert list(data.labels) == ["variety"]


def test_named_traits_are_all_learned(table):
    data = with_chosen_traits(read(table, trait=["gender", "variety"]))
    assert list(data.labels) == ["gender", "variety"]


def test_all_traits_of_a_pan_truth_are_learned(corpus):
    assert list(with_chosen_traits(read(corpus)).labels) == ["gender", "variety"]


def test_a_table_in_a_pool_is_asked_about(corpus, table):
    with pytest.raises(ValueError, match="choose the labels"):
        with_chosen_traits(read([corpus, table]))


def test_a_frame_is_scored_on_the_answered_columns_as_its_file_is(table):
    answers = train(read(table, trait="gender"), estimate=False).predict(table)
    from_frame = evaluate(answers, read(pd.read_csv(table)))
    from_file = evaluate(answers, read(table))
    assert from_frame.to_dict() == from_file.to_dict()


def test_read_options_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        ReadOptions().no_id = True
