"""Whatever happens to the processes, a search ends, and with the same winners."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import distributed
import psutil
import pytest
from support.commands import caught, run, spawn, trap, wait_for
from support.corpora import invent, write_corpus

from microtc_cli.model.configfile import ConfigFile
from microtc_cli.tuning.cluster import fitted_cache
from microtc_cli.tuning.trial import Scorer
from microtc_cli.tuning.workers import Workers

JOBS = "microtc_cli.tuning.trial:Scorer.score"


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
    command = ["search", "-i", corpus, "--samples", 10, "--max-trials", 20]
    run(*command, "-o", folder / "c.toml", "--jobs", 1)
    return [*command, "-o", "c.toml"], outcome(folder)


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_three_jobs_one_of_them_killed(reference, tmp_path):
    command, expected = reference
    process = spawn(*command, "--jobs", 3, env=trap(JOBS, call=5))
    caught().kill()
    assert "died" in process.communicate()[1]
    assert (process.returncode, outcome(tmp_path)) == (0, expected)


@pytest.mark.parametrize("kill", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_and_resumed(reference, tmp_path, kill):
    command, expected = reference
    process = spawn(*command, "--jobs", 2, env=trap(JOBS, call=8))
    caught()
    assert "Another search is writing" in run(*command, code=1).stderr
    children = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if kill == signal.SIGINT else os.kill)(process.pid, kill)
    errors = process.communicate()[1]
    wait_for(lambda: all(map(gone, children)))
    assert "Traceback" not in errors
    if kill == signal.SIGINT:
        assert (process.returncode, "Interrupted" in errors) == (1, True)
        assert len(ConfigFile.read(Path("c.toml")).tables) == 2
    run(*command, "--jobs", 2)
    assert outcome(tmp_path) == expected


@pytest.mark.parametrize(
    ("action", "cause"),
    [("os._exit(9)", "3 workers died on it"), ("raise MemoryError", "Out of memory")],
)
def test_trials_that_the_machine_fails_leave_the_search_part_done(corpus, tmp_path, action, cause):
    Path("s.toml").write_text("cost = [3, 7, 8]")
    command = (
        "search",
        "-i",
        corpus,
        "-o",
        "c.toml",
        "--space",
        "s.toml",
        "--max-trials",
        4,
        "--trait",
        "gender",
    )
    process = spawn(
        *command,
        "--jobs",
        1,
        env=trap("microtc_cli.tuning.trial:Scorer._trial", action, "arguments[1].config.cost > 3"),
    )
    printed, errors = process.communicate()
    failed = sum(one["config"]["cost"] > 3 for one in trials(tmp_path))
    assert (process.returncode, "Wrote c.toml" in printed, 0 < failed < 4) == (1, True, True)
    assert f"en gender: {failed} of 4 trials failed. {cause}" in errors
    assert "failed" not in run(*command, "--jobs", 1).stderr


def test_a_failed_validation_is_told(reference):
    process = spawn(
        *reference[0][:3],
        "-o",
        "c.toml",
        "--max-trials",
        1,
        "--fraction",
        0.7,
        env=trap("microtc_cli.tuning.trial:Scorer._validate", "raise MemoryError", "True"),
    )
    assert "en gender: all 1 validations failed. Out of memory" in process.communicate()[1]
    assert process.returncode == 1


def test_a_budget_stops_running_trials_and_leaves_the_rest_as_it_was(corpus):
    Path("c.toml").write_text(mine := "[en.gender]\ncost = 30\n")
    process = spawn(
        "search",
        "-i",
        corpus,
        "-o",
        "c.toml",
        "--time-budget",
        "0.1s",
        env=trap(JOBS, "time.sleep(10**6)", "True"),
    )
    assert "en gender: no trial has finished" in process.communicate(timeout=120)[1]
    assert (process.returncode, Path("c.toml").read_text()) == (1, mine)


class Simulated(Workers):
    """One worker and a clock, on which jobs take as long beside one another as they do on real corpora."""

    now, scorer = 0.0, None

    def start(self, name):
        return self

    def submit(self, function, search, version, sample, cache_bytes, job):
        self.scorer = self.scorer or Scorer(sample, 2**28)
        seconds = {"search": 1, "committee": 7, "final": 3}.get(job.stage, 11)
        self.outcome = replace(self.scorer.score(job), seconds=seconds)
        self.end = self.now + seconds
        self.future = Future()
        return self.future

    def wait(self, *_):
        self.now += 0.25
        if self.now >= self.end:
            self.future.set_result(self.outcome)

    def shutdown(self):
        pass


@pytest.mark.parametrize("budget", [60, 70, 80])
def test_a_budget_leaves_time_to_validate(monkeypatch, budget):
    pool, corpus = Simulated(1, 0), write_corpus(Path("en"), invent(each=15, signal=0.4))
    monkeypatch.setattr("microtc_cli.api.searching.Workers", lambda *_: pool)
    monkeypatch.setattr("microtc_cli.tuning.dispatch.wait", pool.wait)
    for module in ("api.searching", "tuning.schedule", "tuning.dispatch"):
        monkeypatch.setattr(
            f"microtc_cli.{module}.time", SimpleNamespace(monotonic=lambda: pool.now)
        )
    options = (
        "--trait",
        "gender",
        "--fraction",
        0.8,
        "--samples",
        200,
        "--time-budget",
        f"{budget}s",
    )
    assert "did not finish" not in run("search", "-i", corpus, "-o", "c.toml", *options).stdout
    assert budget / 2 < pool.now < budget * 1.1


@contextmanager
def cluster(folder, env=None):
    """The address of a scheduler with two workers."""
    started = []

    def dask(*arguments):
        line = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0"]
        (home := folder / str(len(started))).mkdir()
        with (home / "log").open("w") as log:
            started.append(subprocess.Popen(line, cwd=home, stderr=log, env=env))
        return home

    try:
        contact = dask("scheduler", "--port", "0", "--scheduler-file", "contact") / "contact"
        wait_for(lambda: contact.exists() and contact.read_text().strip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        homes = [
            dask("worker", address, "--nthreads", "2", "--no-nanny", "--memory-limit", "0")
            for _ in range(2)
        ]
        wait_for(lambda: all("Registered to" in (home / "log").read_text() for home in homes))
        yield address
    finally:
        for one in started:
            one.kill()
            one.wait()


def test_a_dask_cluster_with_one_worker_killed(reference, tmp_path):
    command, expected = reference
    with cluster(tmp_path, trap(JOBS, call=5)) as address:
        process = spawn(*command, "--scheduler", address)
        caught().kill()
        errors = process.communicate()[1]
    assert "died" in errors
    assert "Traceback" not in errors
    assert (process.returncode, outcome(tmp_path)) == (0, expected)


def test_a_paused_dask_worker_counts_as_absent(reference, tmp_path):
    def pause(dask_worker):
        dask_worker.status = distributed.Status.paused

    command, expected = reference
    with cluster(tmp_path, trap(JOBS, call=5)) as address, distributed.Client(address) as client:
        process = spawn(*command, "--scheduler", address)
        busy = caught().pid
        client.run(
            pause, workers=[worker for worker, pid in client.run(os.getpid).items() if pid == busy]
        )
        assert "paused for memory" in process.communicate(timeout=300)[1]
        assert (process.returncode, outcome(tmp_path)) == (0, expected)
        client.run(pause)
        wait_for(
            lambda: (
                {own["status"] for own in client.scheduler_info()["workers"].values()} == {"paused"}
            )
        )
        process = spawn(
            *command[:-1], "other.toml", "--scheduler", address, "--time-budget", "0.1s"
        )
        assert "no trial has finished" in process.communicate(timeout=300)[1]


def test_the_cache_fits_a_workers_limit():
    assert [fitted_cache(2**30, limit) >> 20 for limit in (None, 300 << 20, 1 << 30, 16 << 30)] == [
        1024,
        0,
        128,
        1024,
    ]


def test_without_the_cluster_extra(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "microtc_cli.tuning.cluster", raising=False)
    result = run("search", "-i", corpus, "-o", "c.toml", "--scheduler", "tcp://127.0.0.1:1", code=1)
    assert 'pip install ".[cluster]"' in result.stderr
