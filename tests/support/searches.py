"""Running a search on invented authors, and reading its journal and its config."""

import json
from pathlib import Path

from microtc_cli.data import Dataset
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.tuning.sample import Sample
from support.commands import run

CONFIG = Path("c.toml")
JOURNAL = Path("c.trials.jsonl")
SPACE = Path("s.toml")


def run_search(options="", corpus="corpus", code=0):
    """Search into `CONFIG` with one worker. The further `options` are split at spaces."""
    return run("search", "-i", corpus, "-o", CONFIG, "--jobs", 1, *options.split(), code=code)


def read_journal(stage=None, path=JOURNAL):
    """Return the journal's finished lines as dicts: all of them, or those of one stage."""
    *lines, _unfinished = path.read_text("utf-8").split("\n")
    entries = [json.loads(line) for line in lines]
    if stage is None:
        return entries
    return [entry for entry in entries if entry.get("stage") == stage]


def tried_tables(stage=None):
    """Return the config of each line of the journal, as a dict."""
    return [entry["config"] for entry in read_journal(stage)]


def written_configs():
    """Return {(language, trait): Config} for each table of `CONFIG`."""
    file = ConfigFile.read(CONFIG)
    return {task: file.config(task) for task in file.tables}


def make_config(**keys):
    """Return the default config with these keys, given as in a config file."""
    return Config().updated(keys, "test")


def sample_of(authors, fraction=1):
    """Split authors from `invent` for a search of gender and variety, with three folds."""
    texts = [tuple(posts) for posts, _ in authors]
    labels = {
        "gender": [gender for _, (gender, _) in authors],
        "variety": [variety for _, (_, variety) in authors],
    }
    dataset = Dataset([""] * len(texts), ["en"] * len(texts), texts, labels)
    return Sample.split(dataset, list(labels), fraction, folds=3, metric="accuracy", seed=0)
