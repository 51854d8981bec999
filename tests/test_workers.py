"""Whatever happens to the processes, a search ends, and with the same winners."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from corpora import invent, run, spawn, wait_for, write_corpus

from microtc_cli.formats.configfile import ConfigFile


def trials(folder):
    path = folder / "c.trials.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def outcome(folder):
    scored = sorted(json.dumps(one | {"seconds": 0}) for one in trials(folder))
    return (folder / "c.toml").read_text(), scored


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """The command, and its outcome with one undisturbed worker."""
    folder = tmp_path_factory.mktemp("reference")
    corpus = write_corpus(folder / "en", invent(each=15, signal=0.4))
    command = ["search", "-i", corpus, "--samples", 10, "--max-trials", 40]
    run(*command, "-o", folder / "c.toml", "--jobs", 1)
    return [*command, "-o", "c.toml"], outcome(folder)


def under_way(command, folder, *options):
    process = spawn(*command, *options)
    wait_for(lambda: len(trials(folder)) >= 10)
    return process, psutil.Process(process.pid).children(recursive=True)


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_three_jobs_one_of_them_killed(reference, tmp_path):
    command, expected = reference
    process, children = under_way(command, tmp_path, "--jobs", 3)
    next(child for child in children if "LokyProcess" in " ".join(child.cmdline())).kill()
    assert "died" in process.communicate()[1]
    assert (process.returncode, outcome(tmp_path)) == (0, expected)


@pytest.mark.parametrize("kill", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_and_resumed(reference, tmp_path, kill):
    command, expected = reference
    process, children = under_way(command, tmp_path, "--jobs", 2)
    (os.killpg if kill == signal.SIGINT else os.kill)(process.pid, kill)
    errors = process.communicate()[1]
    wait_for(lambda: all(map(gone, children)))
    assert "Traceback" not in errors
    if kill == signal.SIGINT:
        assert (process.returncode, "Interrupted" in errors) == (1, True)
        assert len(ConfigFile.read(Path("c.toml")).tables) == 2
    run(*command, "--jobs", 2)
    assert outcome(tmp_path) == expected


def test_a_dask_cluster_with_one_worker_killed(reference, tmp_path):
    command, expected = reference
    started = []

    def dask(*arguments):
        line = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0"]
        (home := tmp_path / str(len(started))).mkdir()
        with (home / "log").open("w") as log:
            started.append(subprocess.Popen(line, cwd=home, stderr=log))
        return home

    try:
        contact = dask("scheduler", "--port", "0", "--scheduler-file", "contact") / "contact"
        wait_for(lambda: contact.exists() and contact.read_text().strip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        homes = [dask("worker", address, "--nthreads", "2", "--no-nanny") for _ in range(2)]
        wait_for(lambda: all("Registered to" in (home / "log").read_text() for home in homes))
        process, _ = under_way(command, tmp_path, "--scheduler", address)
        started[1].kill()
        errors = process.communicate()[1]
    finally:
        for one in started:
            one.kill()
            one.wait()
    assert "died" in errors
    assert "Traceback" not in errors
    assert (process.returncode, outcome(tmp_path)) == (0, expected)


def test_without_the_cluster_extra(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "microtc_cli.search.cluster", raising=False)
    result = run("search", "-i", corpus, "-o", "c.toml", "--scheduler", "tcp://127.0.0.1:1", code=1)
    assert 'pip install ".[cluster]"' in result.stderr
