"""No command loses a file: not through a wrong path, an odd id, a full disk or a kill."""

import os
from pathlib import Path
from xml.sax.saxutils import quoteattr

import psutil
import pytest
from support.commands import answers, caught, read_scores, run, snapshot, spawn, trap
from support.corpora import author_xml
from support.editing import replace_in_file
from support.platforms import (
    IS_WINDOWS,
    make_symlink,
    needs_file_size_limit,
    needs_nameless_files,
    needs_signals,
)
from support.tables import write_file

# Wrong paths


@pytest.mark.parametrize(
    ("command", "output", "message"),
    [
        ("search", "corpus", "it is a folder"),
        ("train", os.devnull, "NUL is not a folder" if IS_WINDOWS else "a device"),
        ("search", "corpus/en/truth.txt/x", "not a folder"),
        ("train", "corpus/en/truth.txt/x", "not a folder"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused(corpus, command, output, message):
    assert message in run(command, "-i", corpus, "-o", output, code=1).stderr


@pytest.mark.parametrize(
    "command_line",
    [
        "train -i corpus -o corpus/en/../en/truth.txt",
        "train -i corpus -o link/en/en00.xml",
        "train -i corpus -o hard",
        "train -i corpus -c c.toml -o ./c.toml",
        "search -i corpus --space c.toml -o corpus/../c.toml",
        "search -i corpus -o corpus/en/truth.txt",
        "predict -i corpus -o link",
        "predict -i corpus/en -o corpus",
        "predict -i corpus -o corpus --edition 2016",
        "predict -i corpus/en -o corpus/en --edition 2016",
        "predict -i corpus -o run --scores model.microtc",
        "predict -i corpus -o run --scores link/en/truth.txt",
        "predict -i corpus -o run --scores run/en/scores.csv",
        "evaluate -i run -t corpus --report hard",
        "evaluate -i run -t corpus --report run/en/en00.xml",
    ],
)
def test_no_command_overwrites_its_input(corpus, model, tmp_path, command_line):
    if "link" in command_line:
        make_symlink("link", "corpus")
    Path("hard").hardlink_to(corpus / "truth.txt")
    Path("c.toml").write_text("cost = 1")
    run("predict", "-i", corpus, "-o", "run")
    before = snapshot(tmp_path)

    run(*command_line.split(), code=2)

    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "command_line",
    [
        "train -o other.csv",
        "train -o run.csv",
        "predict -o other.csv",
        "predict -o r.csv --scores run.csv",
    ],
)
def test_no_output_replaces_another_kind_of_file(corpus, model, tmp_path, command_line):
    write_file("other.csv", "id,lang,posts\na,en,some text\n")  # it starts as a run does
    run("predict", "-i", corpus, "-o", "run.csv")
    before = snapshot(tmp_path)

    result = run(*command_line.split(), "-i", corpus, code=2)

    assert "another kind of file" in result.stderr
    assert snapshot(tmp_path) == before


def test_a_report_does_not_replace_a_model(corpus, model, tmp_path):
    before = snapshot(tmp_path)
    run("cv", "-i", corpus, "--report", model, code=2)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(author_xml(["text"]), id="an author with text"),
        pytest.param('<author id="en07" lang="en"/>', id="an author without text"),
        pytest.param('<author id="en07" type="blog" gender="xx"/>', id="a withheld label"),
        pytest.param("<cut", id="malformed"),
    ],
)
def test_predict_replaces_nothing_but_answers(corpus, model, content):
    existing = Path("other/en/en07.xml")
    existing.parent.mkdir(parents=True)
    write_file(existing, content)

    result = run("predict", "-i", corpus, "-o", "other", code=1)

    assert "not answers" in result.stderr
    assert snapshot(Path("other")) == {existing: content.encode()}


# Odd ids


def test_an_id_is_never_taken_for_a_path_or_a_formula(corpus, model, tmp_path):
    paths = ["../../up", str(tmp_path / "absolute"), ".hidden", "a\\b"]
    formulas = ["=1+1", "@x"]
    ids = [*paths, *formulas, 'a"<&>', "ü" * 300]
    for number, author_id in enumerate(ids):
        author_file = corpus / f"en{number:02}.xml"
        replace_in_file(author_file, "<author", f"<author id={quoteattr(author_id)}")
    files_before = set(snapshot(tmp_path))

    run("predict", "-i", corpus, "-o", "run", "--scores", "s.csv")

    new_files = set(snapshot(tmp_path)) - files_before - {tmp_path / "s.csv"}
    visible_files = [path for path in new_files if not path.name.startswith(".")]
    assert len(visible_files) == 18
    assert {path.parent for path in visible_files} == {tmp_path / "run/en"}
    ids_in_answers = {answer["id"] for answer in answers(Path("run")).values()}
    assert ids_in_answers >= set(ids)
    ids_in_table = {row["id"] for row in read_scores(Path("s.csv"))}
    assert ids_in_table >= {"'=1+1", "'@x"}


def test_ids_that_differ_in_case_get_names_that_differ_in_more(model):
    write_file("t.csv", "user,text\nAnn,a\nann,b\nANN,c\n")
    run("predict", "-i", "t.csv", "-o", "run")
    assert len({name.casefold() for name in answers(Path("run"))}) == 3


# A full disk, and kills


@pytest.mark.parametrize(
    ("command_line", "largest_file"),
    [
        ("train -i corpus -o model.microtc --seed 1", 2000),
        ("predict -i corpus -o run", 20),
    ],
)
@needs_file_size_limit
def test_a_full_disk_loses_nothing(corpus, model, tmp_path, command_line, largest_file):
    import resource

    def limit_file_size():
        """Make writing fail as on a full disk, once a file has `largest_file` bytes."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    run("predict", "-i", corpus, "-o", "run")
    before = snapshot(tmp_path)

    process = spawn(*command_line.split(), preexec_fn=limit_file_size)
    _, errors = process.communicate()

    assert process.returncode == 1
    assert "free space" in errors
    assert "Traceback" not in errors
    assert snapshot(tmp_path) == before


def start_train_that_stops_while_writing(corpus, output):
    """Start `train`, and return its process. `caught` waits until the model is half written."""
    environment = trap("microtc_cli.model.archive:ArchiveWriter.add_array", call=3)
    return spawn("train", "-i", corpus, "-o", output, env=environment)


def drafts_in(folder):
    return list(folder.glob(".microtc-*"))


@pytest.mark.parametrize(
    ("kill", "n_drafts_left"),
    # A process can clean up after SIGTERM only.
    [(psutil.Process.kill, 1), pytest.param(psutil.Process.terminate, 0, marks=needs_signals)],
)
def test_a_killed_train_leaves_the_old_model(corpus, model, tmp_path, kill, n_drafts_left):
    old_model = model.read_bytes()
    process = start_train_that_stops_while_writing(corpus, model)

    kill(caught())
    process.communicate()

    assert model.read_bytes() == old_model
    assert len(drafts_in(tmp_path)) == n_drafts_left


@needs_nameless_files
@pytest.mark.parametrize("kill", [psutil.Process.kill, psutil.Process.terminate])
def test_a_killed_predict_leaves_only_whole_answers(corpus, model, kill):
    stop_at_sixth_answer = trap("os:link", call=6)
    process = spawn("predict", "-i", corpus, "-o", "run", env=stop_at_sixth_answer)

    kill(caught())
    process.communicate()

    assert len(os.listdir("run/en")) == 5
    assert len(answers(Path("run"))) == 5


def test_a_draft_is_cleared_only_once_its_command_has_died(corpus, tmp_path):
    process = start_train_that_stops_while_writing(corpus, "m")
    stopped = caught()
    run("train", "-i", corpus, "-o", "other")
    drafts_while_alive = drafts_in(tmp_path)

    stopped.kill()
    process.communicate()
    run("train", "-i", corpus, "-o", "m")

    assert len(drafts_while_alive) == 1
    assert drafts_in(tmp_path) == []
