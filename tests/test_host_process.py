"""The library leaves the program that imports it alone.

Each test runs a script in a fresh interpreter, because the test process has imported everything.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

from support.commands import PATIENCE_SECONDS
from support.corpora import as_csv, invent, post_rows
from support.platforms import needs_fork
from threadpoolctl import threadpool_info, threadpool_limits

from microtc_cli.blas import one_blas_thread

READ_FIT_AND_PREDICT = """
import os
import signal
import sys

import microtc_cli

assert "numpy" not in sys.modules

import numpy  # first, so that what it does to the process is not blamed on microtc


def process_state():
    handlers = [signal.getsignal(number) for number in sorted(signal.valid_signals())]
    return dict(os.environ), handlers


state_before = process_state()
sys.stderr.isatty = lambda: True  # where the commands would draw progress bars

data = microtc_cli.read(sys.argv[1])
microtc_cli.MicroTC().fit(data.texts, data.labels["gender"]).save("m")
microtc_cli.load("m").predict(data.texts)

assert process_state() == state_before
assert "sklearn" not in sys.modules
assert "pandas" not in sys.modules
"""

# A child inherits every lock in the state that it had at the fork, but not the thread that holds
# it. If the library does not allow for that, the child's fit hangs.
FORK_DURING_FITS = """
import csv
import os
import threading
import time

limit_before = csv.field_size_limit()

from microtc_cli import MicroTC, read

data = read("t.csv")


def fit():
    MicroTC().fit(data.texts, data.labels["variety"])


def fit_for_ever():
    while True:
        fit()


threading.Thread(target=fit_for_ever, daemon=True).start()
for _ in range(12):
    time.sleep(0.02)  # so that the forks meet different stages of a fit
    if os.fork() == 0:
        fit()
        os._exit(0)
    _, status = os.wait()
    assert status == 0

assert csv.field_size_limit() == limit_before
os._exit(0)  # without shutting the interpreter down under the running thread
"""


def test_the_library_is_light_and_silent_and_keeps_the_environment_and_signals(corpus):
    # The commands would warn about an author without posts.
    (corpus / "en00.xml").write_text('<author lang="en"/>')

    command = [sys.executable, "-c", READ_FIT_AND_PREDICT, str(corpus)]
    process = subprocess.run(command, capture_output=True, text=True)

    assert process.stderr == ""
    assert process.stdout == ""
    assert process.returncode == 0


@needs_fork
def test_the_process_keeps_its_csv_limit_and_may_fork_during_a_fit():
    Path("t.csv").write_text(as_csv(post_rows(invent(each=10))))
    command = [sys.executable, "-c", FORK_DURING_FITS]
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            assert process.wait(PATIENCE_SECONDS) == 0
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)  # the script and its hanging child


def test_blas_has_one_thread_until_the_last_of_overlapping_callers_leaves():
    def n_threads():
        return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}

    with one_blas_thread():
        pass  # loads scipy's BLAS, so that the next line limits it too
    with threadpool_limits(2):
        first = one_blas_thread()
        second = one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert n_threads() == {1}
        second.__exit__(None, None, None)
        assert n_threads() == {2}
