import pytest
from hypothesis import HealthCheck, settings
from support.commands import run
from support.corpora import write_corpus
from threadpoolctl import threadpool_limits

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=3000
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """As in the command, which sets this before numpy loads."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus(tmp_path):
    """18 English authors, en00 to en17, with PAN 2017's labels."""
    return write_corpus(tmp_path / "corpus" / "en")


@pytest.fixture
def model(corpus, tmp_path):
    run("train", "-i", corpus, "-o", "model.microtc")
    return tmp_path / "model.microtc"
