"""Running the command line, and reading what it wrote."""

import csv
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


def run(*arguments, code=0, env=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def spawn(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], start_new_session=True, **pipes, **options
    )


def wait_for(condition):
    give_up = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return found


def trap(method, action=None, when=None, call=1):
    """An environment for processes in which `module:Class.method` first does `action`, `when` that expression holds.

    Without an action, the first process to reach that `call` stops there for good. So a test that kills it knows what
    it was doing, however fast or slow the machine is.
    """
    module, name = method.split(":")
    (folder := Path("trap").absolute()).mkdir(exist_ok=True)
    (folder / "pid").unlink(missing_ok=True)
    (folder / "sitecustomize.py").write_text(f"""
import itertools, os, time, {module}
real, calls = {module}.{name}, itertools.count(1)
def stop():
    try:
        os.symlink(str(os.getpid()), {str(folder / "pid")!r})
    except FileExistsError:
        return
    time.sleep(10**6)
def trapped(*arguments, **options):
    if {when or f"next(calls) == {call}"}:
        {action or "stop()"}
    return real(*arguments, **options)
{module}.{name} = trapped
""")
    return os.environ | {
        "PYTHONPATH": str(folder),
        "PYTHONDONTWRITEBYTECODE": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def caught():
    """The process that has stopped in the trap."""
    wait_for(Path("trap/pid").is_symlink)
    return psutil.Process(int(os.readlink("trap/pid")))


def answers(folder):
    return {
        os.path.relpath(path, folder): ElementTree.parse(path).getroot().attrib
        for path in folder.rglob("*.xml")
    }


def read_scores(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
