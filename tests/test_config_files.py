"""How `train -c` reads a config file: which setting wins, and what is refused."""

from pathlib import Path

import pytest
from support.commands import run

from microtc_cli import load
from microtc_cli.model.configfile import read_toml


def train_with_config(corpus, config, code=0):
    """Write the text `config` to c.toml, train the model `m` with it, and return the result."""
    Path("c.toml").write_bytes(config.encode())
    return run("train", "-i", corpus, "-o", "m", "-c", "c.toml", code=code)


def trained_settings(trait):
    """Return the settings with which a trait of the model `m` was trained."""
    return load("m", trait=trait).get_params()


def test_a_table_overrides_the_top_which_overrides_the_default(corpus):
    run("train", "-i", corpus, "-o", "m")
    default = trained_settings("gender")

    # With a byte order mark and CRLF, as editors on Windows write it.
    train_with_config(corpus, '\ufeffcost = 1\r\nurls = "keep"\r\n[en.variety]\r\ncost = 2\r\n')

    assert trained_settings("gender") == default | {"urls": "keep", "cost": 1}
    assert trained_settings("variety") == default | {"urls": "keep", "cost": 2}


def test_train_says_which_tables_it_used(corpus):
    result = train_with_config(corpus, "[en.variety]\ncost = 2\n[fr.gender]\ncost = 2\n")

    assert "2 classes, default config" in result.stdout
    assert "3 classes, config from c.toml [en.variety]" in result.stdout
    assert "[fr.gender] is not used" in result.stderr


@pytest.mark.parametrize(
    ("config", "message"),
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
def test_a_bad_config_is_explained_and_leaves_no_model(corpus, config, message):
    result = train_with_config(corpus, config, code=1)
    assert message in result.stderr
    assert not Path("m").exists()


def test_a_windows_path_in_double_quotes_gets_advice_that_works():
    path = Path("config.toml")
    path.write_text(r'encoder = "C:\Users\ann\mini"')
    with pytest.raises(ValueError, match="needs single quotes"):
        read_toml(path)

    path.write_text(r"encoder = 'C:\Users\ann\mini'")
    assert read_toml(path) == {"encoder": r"C:\Users\ann\mini"}
