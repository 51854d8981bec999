"""Settings and fixtures that apply to every test."""

import pytest
from hypothesis import HealthCheck, settings
from support.commands import run
from support.corpora import write_corpus
from threadpoolctl import threadpool_limits

# By default, property tests draw the same examples on every run and have no time limits, so that
# neither chance nor a slow machine fails them.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
# `pytest --hypothesis-profile long` looks for new faults with many fresh examples.
settings.register_profile(
    "long",
    parent=settings.get_profile("seeded"),
    derandomize=False,
    max_examples=3000,
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """Limit BLAS to one thread, as the command does before it loads numpy."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    """Run each test in an empty folder, so that it can write files by relative paths."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus(tmp_path):
    """Write a PAN corpus of 18 English authors, en00 to en17, and return its folder.

    There are three authors for each pair of a gender and a variety.
    """
    return write_corpus(tmp_path / "corpus" / "en")


@pytest.fixture
def model(corpus, tmp_path):
    """Train a model on `corpus`, and return its path.

    The file has the default name, so commands find it without `-m`.
    """
    run("train", "-i", corpus, "-o", "model.microtc")
    return tmp_path / "model.microtc"
