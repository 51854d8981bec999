"""The journal: one line of JSON for each finished trial, so that a search can resume."""

import io
import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from microtc_cli.errors import DataError, warn
from microtc_cli.files import begins_with
from microtc_cli.model.config import NOT_OF_THE_LEAD, PLAIN, Config
from microtc_cli.text import TEXT_VERSION
from microtc_cli.tuning.jobs import Job, Outcome, Stage
from microtc_cli.tuning.sample import Sample

JOURNAL_VERSION = 3

_SETUP = {
    "data": "other data",
    "folds": "other folds (--seed, --folds, --fraction or --group)",
    "metric": "another metric (--score)",
}


def journal_path(config: Path) -> Path:
    return config.with_name(config.name.removesuffix(".toml") + ".trials.jsonl")


is_journal = begins_with(b'"trait"')


def _is_trial(entry: Any) -> bool:
    return (
        isinstance(entry, dict) and {"lang", "trait", "config", "score", "seconds"} <= entry.keys()
    )


def _from_format_1(entry: dict[str, Any]) -> dict[str, Any]:
    """Its configs were leads alone. Those that it re-scored are finals of plain configs, which nothing asks for."""
    stage = "rescore" if entry.get("rescored") else Stage.SEARCH
    return entry | {"config": {**entry["config"], **PLAIN}, "stage": stage}


def _foreign(entry: dict[str, Any], sample: Sample) -> str | None:
    if entry.get("format") not in range(1, JOURNAL_VERSION + 1):
        return "another format version"
    return next((text for key, text in _SETUP.items() if entry.get(key) != sample.setup[key]), None)


class Journal:
    def __init__(self, path: Path | None, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self._entries: list[dict[str, Any]] = []
        self._known: dict[tuple[str, str, Config, str], Outcome] = {}
        file.seek(0)
        for number, line in enumerate(file.readlines(), 1):
            try:
                entry = json.loads(line)
            except ValueError:
                entry = None
            if _is_trial(entry):
                self._entries.append(entry)
                file.write(b"" if line.endswith(b"\n") else b"\n")
            elif not line.endswith(b"\n") and (number > 1 or line.startswith(b"{")):
                warn(f"The last line of {path} was torn, so that trial will run again.")
                file.truncate(file.tell() - len(line))
            elif line.strip():
                warn(f"{path}, line {number} is not a trial, and is ignored.")
                file.write(b"" if line.endswith(b"\n") else b"\n")

    def resume(self, sample: Sample) -> None:
        """Takes up the earlier trials on this very sample, and says why any others are not used."""
        foreign: Counter[str] = Counter()
        for entry in self._entries:
            if entry["lang"] != sample.lang or entry["trait"] not in sample.targets:
                continue
            if cause := _foreign(entry, sample):
                foreign[cause] += 1
                continue
            entry = _from_format_1(entry) if entry["format"] == 1 else entry
            outcome = Outcome(
                **{
                    field.name: entry[field.name]
                    for field in fields(Outcome)
                    if field.name in entry
                }
            )
            config = Config().updated(entry["config"], self._path)
            self._known[sample.lang, entry["trait"], config, entry["stage"]] = outcome
        for cause, count in foreign.items():
            warn(
                f"{self._path} has {count} {sample.lang} trial(s) made with {cause}. They are not used. To resume "
                "them, repeat the earlier command; to keep searches apart, choose another output or journal."
            )

    @property
    def is_old(self) -> bool:
        return any("sample" not in entry for entry in self._entries)

    def has(self, sample: Sample) -> bool:
        return any(not _foreign(entry, sample) for entry in self._entries)

    def chose_elsewhere(self, sample: Sample, trait: str, config: Config) -> bool:
        """Whether the config's lead was tried on other authors, who may be the ones that this sample holds out."""
        lead = {key: value for key, value in config.table().items() if key not in NOT_OF_THE_LEAD}
        return config != Config() and any(
            (entry["lang"], entry["trait"]) == (sample.lang, trait)
            and lead.items() <= entry["config"].items()
            and entry.get("sample") != sample.setup["sample"]
            and entry.get("folds") != sample.setup["folds"]
            for entry in self._entries
        )

    def find(self, sample: Sample, job: Job) -> Outcome | None:
        """What running the job would give, if the journal tells."""
        known = self._known.get((sample.lang, job.trait, job.config, job.stage))
        if known and known.first_fold is not None and known.first_fold < job.cutoff:
            return replace(known, score=known.first_fold, pruned=True)
        return None if known and (known.pruned or known.retry) else known

    def add(self, sample: Sample, job: Job, outcome: Outcome) -> None:
        entry: dict[str, object] = {
            "lang": sample.lang,
            "trait": job.trait,
            "config": job.config.table(),
        }
        entry["score"] = outcome.score
        entry |= {
            key: value
            for key, value in asdict(outcome).items()
            if value is not None and value is not False
        }
        entry |= {
            "stage": job.stage,
            **sample.setup,
            "format": JOURNAL_VERSION,
            "text": TEXT_VERSION,
        }
        self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        self._file.flush()
        if self._path:
            os.fsync(self._file.fileno())


@contextmanager
def open_journal(path: Path | None) -> Iterator[Journal]:
    if not path:
        yield Journal(None, io.BytesIO())
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.resolve().with_name(f".{path.resolve().name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DataError(
            f"Another search is writing {path}. Wait for it, or choose another output."
        ) from None
    try:
        with path.open("a+b") as file:
            yield Journal(path, file)
    finally:
        lock.release()
