"""Whatever happens to its processes, a search ends, and with the same winners."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import distributed
import psutil
import pytest
from support.commands import PATIENCE_SECONDS, caught, run, spawn, trap, wait_for
from support.corpora import invent, write_corpus
from support.platforms import needs_signals
from support.searches import CONFIG, JOURNAL, SPACE, read_journal, run_search, written_configs

from microtc_cli.tuning.cluster import fitted_cache
from microtc_cli.tuning.jobs import Stage
from microtc_cli.tuning.trial import Scorer

# The methods that a worker runs for every job, for a trial, and for a validation.
ANY_JOB = "microtc_cli.tuning.trial:Scorer.score"
TRIAL = "microtc_cli.tuning.trial:Scorer._trial"
VALIDATION = "microtc_cli.tuning.trial:Scorer._validate"

MIB = 2**20

# Beside one another, jobs take about this long on real corpora.
SIMULATED_SECONDS = {Stage.SEARCH: 1, Stage.COMMITTEE: 7, Stage.FINAL: 3, Stage.VALIDATE: 11}


def result_in(folder):
    """Return a search's config and its journal, without what depends on timing."""
    entries = read_journal(path=folder / JOURNAL)
    lines = [json.dumps(entry | {"seconds": 0}) for entry in entries]
    return (folder / CONFIG).read_text(), sorted(lines)


class Reference(NamedTuple):
    """A search's command line without its output, and its result with one undisturbed worker."""

    command: list
    result: tuple


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    corpus = write_corpus(folder / "en", invent(each=15, signal=0.4))
    command = ["search", "-i", corpus, "--samples", 10, "--max-trials", 20]
    run(*command, "-o", folder / CONFIG, "--jobs", 1)
    return Reference(command, result_in(folder))


def errors_of(process):
    """Wait for a process to end, and return its standard error."""
    _, errors = process.communicate(timeout=PATIENCE_SECONDS)
    return errors


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


# Workers on this machine.


def test_a_killed_worker_changes_nothing(reference, tmp_path):
    process = spawn(*reference.command, "-o", CONFIG, "--jobs", 3, env=trap(ANY_JOB, call=5))
    caught().kill()
    assert "died" in errors_of(process)
    assert process.returncode == 0
    assert result_in(tmp_path) == reference.result


def start_stuck_search(reference):
    """Start the search, and return it and its children once one worker is stuck in a job."""
    process = spawn(*reference.command, "-o", CONFIG, "--jobs", 2, env=trap(ANY_JOB, call=8))
    caught()
    return process, psutil.Process(process.pid).children(recursive=True)


def check_clean_end_and_resumption(reference, children, errors):
    """Check that a stopped search left no process behind, and that it resumes to the same end."""
    wait_for(lambda: all(has_ended(child) for child in children))
    assert "Traceback" not in errors
    run(*reference.command, "-o", CONFIG, "--jobs", 2)
    assert result_in(Path.cwd()) == reference.result


@needs_signals
def test_ctrl_c_writes_what_is_decided_and_the_search_resumes(reference):
    process, children = start_stuck_search(reference)
    os.killpg(process.pid, signal.SIGINT)  # a terminal signals the whole group
    errors = errors_of(process)
    assert process.returncode == 1
    assert "The search was interrupted" in errors
    assert len(written_configs()) == 2
    check_clean_end_and_resumption(reference, children, errors)


def test_a_killed_search_resumes(reference):
    process, children = start_stuck_search(reference)
    process.kill()
    check_clean_end_and_resumption(reference, children, errors_of(process))


def test_a_second_search_is_kept_out_of_the_journal(reference):
    process, _ = start_stuck_search(reference)
    try:
        errors = run(*reference.command, "-o", CONFIG, code=1).stderr
    finally:
        process.kill()
        process.communicate()
    assert "Another search is writing" in errors


@pytest.mark.parametrize(
    ("action", "cause"),
    [("os._exit(9)", "3 workers died on it"), ("raise MemoryError", "Out of memory")],
)
def test_trials_that_the_machine_fails_leave_the_search_part_done(corpus, action, cause):
    SPACE.write_text("cost = [3, 7, 8]")
    command = ["search", "-i", corpus, "-o", CONFIG, "--jobs", 1, "--trait", "gender"]
    command += ["--space", SPACE, "--max-trials", 4]
    process = spawn(*command, env=trap(TRIAL, action, when="arguments[1].config.cost > 3"))
    printed, errors = process.communicate()

    n_failed = sum(entry["config"]["cost"] > 3 for entry in read_journal())
    assert 0 < n_failed < 4
    assert process.returncode == 1
    assert "Wrote c.toml" in printed
    assert f"en gender: {n_failed} of 4 trials failed. {cause}" in errors
    assert "failed" not in run(*command).stderr


def test_a_failed_validation_is_reported():
    corpus = write_corpus(Path("en"), invent(each=15, signal=0.4))
    command = ["search", "-i", corpus, "-o", CONFIG, "--max-trials", 1, "--fraction", 0.7]
    process = spawn(*command, env=trap(VALIDATION, "raise MemoryError", when="True"))
    assert "en gender: all 1 validations failed. Out of memory" in errors_of(process)
    assert process.returncode == 1


# The time budget.


def test_a_budget_stops_running_trials_and_leaves_the_file_as_it_was(corpus):
    users_config = "[en.gender]\ncost = 30\n"
    CONFIG.write_text(users_config)
    endless_jobs = trap(ANY_JOB, "time.sleep(10**6)", when="True")
    process = spawn("search", "-i", corpus, "-o", CONFIG, "--time-budget", "0.1s", env=endless_jobs)
    assert "en gender: no trial has finished" in errors_of(process)
    assert process.returncode == 1
    assert CONFIG.read_text() == users_config


class SimulatedMachine:
    """A pool with one worker, and a clock that moves only while the dispatcher waits."""

    def __init__(self):
        self.now = 0.0
        self._scorer = None

    # As the clock.

    def monotonic(self):
        return self.now

    def wait(self, futures, timeout, return_when):
        self.now += timeout
        if self.now >= self._job_ends_at:
            self._future.set_result(self._outcome)

    # As the pool.

    def names(self):
        return [0]

    def start(self, name):
        return self

    def close(self):
        pass

    # As the worker.

    def submit(self, job, new_sample):
        if self._scorer is None:
            self._scorer = Scorer(new_sample, 256 * MIB)
        seconds = SIMULATED_SECONDS[job.stage]
        self._outcome = replace(self._scorer.score(job), seconds=seconds)
        self._job_ends_at = self.now + seconds
        self._future = Future()
        return self._future

    def stop(self):
        pass


@pytest.mark.parametrize("budget", [60, 70, 80])
def test_a_budget_leaves_time_to_validate(monkeypatch, budget):
    machine = SimulatedMachine()
    monkeypatch.setattr("microtc_cli.api.searching.LocalPool", lambda size, cache_bytes: machine)
    monkeypatch.setattr("microtc_cli.tuning.dispatch.wait", machine.wait)
    monkeypatch.setattr("microtc_cli.tuning.budget.time", machine)
    write_corpus(Path("corpus/en"), invent(each=15, signal=0.4))

    result = run_search(f"--trait gender --fraction 0.8 --samples 200 --time-budget {budget}s")
    assert "did not finish" not in result.stdout
    assert budget / 2 < machine.now < budget * 1.1


# Workers on a Dask cluster.


@contextmanager
def dask_cluster(folder, env=None):
    """Start a scheduler and two workers on this machine, and yield the scheduler's address."""
    processes = []

    def start_dask(name, *arguments):
        """Run a `dask` command in a folder of this name, with a log, and return the folder."""
        home = folder / name
        home.mkdir()
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (home / "log").open("w") as log:
            processes.append(subprocess.Popen(command, cwd=home, stderr=log, env=env))
        return home

    def has_joined(home):
        return "Registered to" in (home / "log").read_text()

    try:
        home = start_dask("scheduler", "scheduler", "--port", "0", "--scheduler-file", "contact")
        contact = home / "contact"
        wait_for(lambda: contact.exists() and contact.read_text().strip().endswith("}"))
        address = json.loads(contact.read_text())["address"]

        worker = ["worker", address, "--nthreads", "2", "--no-nanny", "--memory-limit", "0"]
        homes = [start_dask("first", *worker), start_dask("second", *worker)]
        wait_for(lambda: all(has_joined(home) for home in homes))
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def pause_workers(client, workers=None):
    """Pause these workers, or all, as Dask does when memory is short."""

    def pause(dask_worker):  # nested, so that it is sent whole: workers cannot import this module
        dask_worker.status = distributed.Status.paused

    client.run(pause, workers=workers)


def worker_statuses(client):
    workers = client.scheduler_info()["workers"]
    return {state["status"] for state in workers.values()}


def test_a_killed_dask_worker_changes_nothing(reference, tmp_path):
    with dask_cluster(tmp_path, trap(ANY_JOB, call=5)) as address:
        process = spawn(*reference.command, "-o", CONFIG, "--scheduler", address)
        caught().kill()
        errors = errors_of(process)
    assert "died" in errors
    assert "Traceback" not in errors
    assert process.returncode == 0
    assert result_in(tmp_path) == reference.result


def test_a_paused_dask_worker_counts_as_absent(reference, tmp_path):
    with (
        dask_cluster(tmp_path, trap(ANY_JOB, call=5)) as address,
        distributed.Client(address) as client,
    ):
        process = spawn(*reference.command, "-o", CONFIG, "--scheduler", address)
        stuck_pid = caught().pid
        worker_by_pid = {pid: worker for worker, pid in client.run(os.getpid).items()}
        pause_workers(client, [worker_by_pid[stuck_pid]])
        assert "paused for memory" in errors_of(process)
    assert process.returncode == 0
    assert result_in(tmp_path) == reference.result


def test_a_budget_ends_the_wait_for_paused_dask_workers(corpus, tmp_path):
    with dask_cluster(tmp_path) as address, distributed.Client(address) as client:
        pause_workers(client)
        wait_for(lambda: worker_statuses(client) == {"paused"})
        options = ["--scheduler", address, "--time-budget", "0.1s"]
        process = spawn("search", "-i", corpus, "-o", CONFIG, *options)
        assert "no trial has finished" in errors_of(process)


@pytest.mark.parametrize(
    ("memory_limit", "cache"),
    [(None, 1024 * MIB), (300 * MIB, 0), (1024 * MIB, 128 * MIB), (16384 * MIB, 1024 * MIB)],
)
def test_the_cache_fits_a_workers_memory_limit(memory_limit, cache):
    assert fitted_cache(1024 * MIB, memory_limit) == cache


def test_a_scheduler_without_the_cluster_extra_says_how_to_install_it(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "microtc_cli.tuning.cluster", raising=False)
    errors = run_search("--scheduler tcp://127.0.0.1:1", code=1).stderr
    assert 'pip install ".[cluster]"' in errors
