"""Running the command line, interrupting it, and reading what it wrote."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
from click.testing import CliRunner

from microtc_cli.cli import main

COMMAND = [sys.executable, "-m", "microtc_cli"]

# Long enough for any machine: it only keeps a broken test from hanging for ever.
PATIENCE_SECONDS = 300
POLL_SECONDS = 0.01

TRAP_FOLDER = Path("trap")
# Holds the id of the trapped process. It is made only if it is absent, so exactly one process wins.
TRAP_PID_FILE = TRAP_FOLDER / "pid"

# Python imports `sitecustomize` at start-up, so this reaches worker processes too.
TRAP_SOURCE = """
import itertools
import os
import time

import {module}

original = {module}.{name}
calls = itertools.count(1)


def stop():
    try:
        with open({pid_file!r}, "x") as file:
            print(os.getpid(), file=file)
    except FileExistsError:
        return  # another process has been caught
    time.sleep(10**6)


def trapped(*arguments, **options):
    if {condition}:
        {action}
    return original(*arguments, **options)


{module}.{name} = trapped
"""


def run(*arguments, code=0, env=None):
    """Run `microtc` in this process, check its exit code, and return click's result.

    Args:
        *arguments: The words of the command line. Paths and numbers are turned into strings.
        code: The exit code that is expected.
        env: Environment variables to set while the command runs.
    """
    words = [str(argument) for argument in arguments]
    result = CliRunner().invoke(main, words, env=env, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def run_json(*arguments):
    """Run `microtc` with `--json`, and return the parsed output."""
    return json.loads(run(*arguments, "--json").stdout)


def spawn(*arguments, **options):
    """Start `microtc` as a process with piped output, and return it without waiting.

    It leads a new process group, so a test can signal it together with its workers.
    The `options` go to `subprocess.Popen`.
    """
    words = [str(argument) for argument in arguments]
    return subprocess.Popen(
        [*COMMAND, *words],
        start_new_session=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        **options,
    )


def wait_for(condition):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        value = condition()
        if value:
            return value
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(POLL_SECONDS)


def trap(method, action=None, when=None, call=1):
    """Return an environment in whose processes a function is intercepted.

    By default, the first process to reach the given call stops there for good, and `caught`
    returns it. So a test that kills it knows what it was doing, however fast the machine is.

    Args:
        method: The function to intercept, as `module:function` or `module:Class.method`.
        action: A Python statement to run before the function, in place of stopping.
        when: A Python expression that says which calls to act on, in place of `call`. It can
            read the call's `arguments` and `options`.
        call: The number of the call to act on. Each process counts from 1.
    """
    module, name = method.split(":")
    folder = TRAP_FOLDER.absolute()
    folder.mkdir(exist_ok=True)
    TRAP_PID_FILE.unlink(missing_ok=True)
    source = TRAP_SOURCE.format(
        module=module,
        name=name,
        pid_file=str(TRAP_PID_FILE.absolute()),
        condition=when or f"next(calls) == {call}",
        action=action or "stop()",
    )
    (folder / "sitecustomize.py").write_text(source, "utf-8")
    return os.environ | {
        "PYTHONPATH": str(folder),
        # A test may set a second trap, which must not be hidden by the first one's bytecode.
        "PYTHONDONTWRITEBYTECODE": "1",
        # The trap loads numpy before the command can set this itself.
        "OPENBLAS_NUM_THREADS": "1",
    }


def caught():
    """Wait until a process has stopped in the trap, and return it as a `psutil.Process`."""
    wait_for(TRAP_PID_FILE.exists)
    wait_for(lambda: TRAP_PID_FILE.read_text("utf-8").endswith("\n"))  # so that the id is whole
    pid = int(TRAP_PID_FILE.read_text("utf-8"))
    return psutil.Process(pid)


def answers(folder):
    """Read a PAN run as {relative path of each XML file: its attributes}."""
    attributes_by_path = {}
    for path in folder.rglob("*.xml"):
        author = ElementTree.parse(path).getroot()
        attributes_by_path[path.relative_to(folder).as_posix()] = author.attrib
    return attributes_by_path


def read_scores(path):
    """Read any CSV file that a command wrote, as one dict of strings for each row."""
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def snapshot(folder):
    """Return {path: bytes} of every file under a folder, to check later that nothing changed."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files}
