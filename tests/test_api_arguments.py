"""The Python API takes what the commands take, and loses nothing in silence."""

import multiprocessing
from pathlib import Path

import pandas as pd
import pytest
from support.corpora import invent, post_rows, write_corpus

from microtc_cli import DataError, MicroTC, Profiler, cross_validate, evaluate, load, read, train


@pytest.fixture
def frame():
    header, *rows = post_rows()
    return pd.DataFrame(rows, columns=header)


@pytest.fixture
def profiler(frame):
    return train(read(frame, trait="gender"), estimate=False)


@pytest.fixture
def unusual_frame(frame):
    return frame.rename(columns={"user": "who", "text": "said"})


def count_weights_in_each_language(profiler, counts):
    """Load the languages in turn, many times, so that processes read the file at once."""
    sizes = set()
    for _ in range(30):
        for lang in ("en", "es"):
            sizes.add(len(profiler.languages[lang]["gender"].members[0].blocks[0].weights))
    counts.put(sorted(sizes))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_forked_workers_can_all_read_a_loaded_model():
    write_corpus(Path("corpus/en"), lang="en")
    write_corpus(Path("corpus/es"), invent(seed=1), lang="es")
    train(read("corpus"), estimate=False).save("model.microtc")
    profiler = Profiler.load("model.microtc")

    context = multiprocessing.get_context("fork")
    counts = context.SimpleQueue()
    workers = [
        context.Process(target=count_weights_in_each_language, args=(profiler, counts))
        for _ in range(4)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()

    assert [worker.exitcode for worker in workers] == [0] * 4
    count_weights_in_each_language(profiler, counts)
    assert len({tuple(counts.get()) for _ in range(5)}) == 1


def test_a_loaded_model_outlives_its_file(profiler, frame):
    profiler.save("model.microtc")
    loaded = Profiler.load("model.microtc")
    Path("model.microtc").unlink()
    assert loaded.predict(frame).to_pandas().equals(profiler.predict(frame).to_pandas())


def test_writing_a_folder_names_an_author_who_cannot_have_a_file(profiler, frame):
    frame["user"] = frame["user"].replace("en00", "no\x01xml")
    answers = profiler.predict(frame)
    with pytest.raises(DataError, match="not written"):
        answers.write("run")
    assert len(list(Path("run").rglob("*.xml"))) == 17


def test_answers_never_replace_the_authors_files(corpus):
    profiler = train(read(corpus), estimate=False)
    before = (corpus / "en00.xml").read_bytes()
    with pytest.raises(DataError, match="holds the input"):
        profiler.predict(corpus).write(corpus.parent)
    assert (corpus / "en00.xml").read_bytes() == before


def test_predict_takes_the_option_that_it_advises(profiler, frame, unusual_frame):
    with pytest.raises(DataError, match="Name it with text="):
        profiler.predict(unusual_frame)
    answers = profiler.predict(unusual_frame, id="who", text="said")
    assert answers.to_pandas().equals(profiler.predict(frame).to_pandas())


def test_explain_takes_the_reading_options(profiler, frame, unusual_frame):
    explanation = profiler.explain(unusual_frame, id="who", text="said")
    assert explanation.to_dict() == profiler.explain(frame).to_dict()


def test_evaluate_takes_the_reading_options(profiler, frame, unusual_frame):
    answers = profiler.predict(frame)
    evaluation = evaluate(answers, unusual_frame, id="who", text="said")
    assert evaluation.to_dict() == evaluate(answers, read(frame)).to_dict()


def test_reading_options_for_a_dataset_are_refused(profiler, frame):
    with pytest.raises(DataError, match="read already"):
        profiler.predict(read(frame), text="text")


@pytest.mark.parametrize(
    ("configs", "names"),
    [
        ({"a": {"und": {"gender": {"cost": 1}}}, "b": {"calibrate": False}}, ["a", "b"]),
        ({"a": {"und": {"gender": {"cost": 1}}}}, ["a"]),
        ({"a": {"cost": 1, "und": {"gender": {"cost": 2}}}, "b": None}, ["a", "b"]),
        ({"und": {"gender": {"cost": 1}}}, ["config"]),
        ({"und": {"gender": {}}}, ["config"]),
        ({"cost": 1}, ["config"]),
    ],
)
def test_cross_validate_tells_named_configs_from_one_config(frame, configs, names):
    evaluation = cross_validate(read(frame, trait="gender"), configs, folds=2)
    assert sorted(evaluation.leaderboard) == names


def test_load_reports_the_seed_of_the_training(frame):
    data = read(frame)
    MicroTC(seed=7).fit(data.texts, data.labels["gender"]).save("model.microtc")
    assert load("model.microtc").seed == 7


def test_an_error_carries_the_options_that_it_names(profiler, unusual_frame):
    with pytest.raises(DataError) as caught:
        profiler.predict(unusual_frame)
    assert "text" in [option.name for option in caught.value.options]
