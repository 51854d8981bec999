"""The journal: one line of JSON for each finished job, so that a search can resume.

The fields of a line are described in docs/search.md.
"""

import io
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from microtc_cli.errors import DataError, Message, Option, inform, warn
from microtc_cli.files import begins_with
from microtc_cli.model.config import NOT_OF_THE_MAIN_SVM, Config
from microtc_cli.text import TEXT_VERSION
from microtc_cli.tuning.jobs import Job, Outcome, Stage
from microtc_cli.tuning.sample import Sample
from microtc_cli.wording import with_language

JOURNAL_VERSION = 3

Entry = dict[str, Any]  # one line of the journal

_REQUIRED_FIELDS = {"lang", "trait", "config", "score", "seconds"}

# A score is reused only if its line agrees with the sample in these fields. Each has the words
# that tell the user about a difference.
_SETUP_DIFFERENCES = {
    "data": Message("other data"),
    "folds": Message(
        "other folds (",
        Option("seed"),
        ", ",
        Option("folds"),
        ", ",
        Option("fraction"),
        " or ",
        Option("group"),
        ")",
    ),
    "metric": Message("another metric (", Option("score"), ")"),
}

# Tells whether the file at a path is a journal, which a search may then add to.
is_journal = begins_with(b'"trait"')


def journal_path(config: Path) -> Path:
    """Return the path of the journal that lies beside this config file."""
    stem = config.name.removesuffix(".toml")
    return config.with_name(f"{stem}.trials.jsonl")


class Journal:
    """The jobs of earlier runs, and the file to which this run adds its own."""

    def __init__(self, path: Path | None, file: BinaryIO) -> None:
        """Read an open journal. Without a path, the file is only in memory."""
        self._path = path
        self._file = file
        self._entries = _read_entries(file, path)
        # By language, trait, config and stage.
        self._reusable: dict[tuple[str, str, Config, str], Outcome] = {}

    def resume(self, sample: Sample) -> None:
        """Take up the earlier jobs on this very sample, and say why any others are not used."""
        n_older = 0
        unused_by_cause: Counter[Message] = Counter()
        for trait in sample.targets:
            for entry in self._entries_for(sample.lang, trait):
                difference = _setup_difference(entry, sample.setup_of(trait))
                if _has_older_format(entry):
                    n_older += 1
                elif difference is not None:
                    unused_by_cause[difference] += 1
                else:
                    key = (sample.lang, trait, self._config_in(entry), entry["stage"])
                    self._reusable[key] = _outcome_in(entry)

        trials = with_language(sample.lang, "trial(s)")
        if n_older:
            inform(
                f"{self._path} has {n_older} {trials} of an older format. Their "
                "scores are not used, and their configs are tried again first."
            )
        for cause, count in unused_by_cause.items():
            warn(
                f"{self._path} has {count} {trials} made with ",
                cause,
                ". They are not used. To resume them, repeat the earlier command; to keep "
                "searches apart, choose another output or journal.",
            )

    def older_main_svms(self, lang: str, trait: str) -> list[Config]:
        """List the main SVMs that were tried under an older format of the journal, best first."""
        trials = []
        for entry in self._entries_for(lang, trait):
            stage = entry.get("stage", Stage.SEARCH)  # format 1 has only trials
            if _has_older_format(entry) and stage == Stage.SEARCH:
                trials.append(entry)
        trials.sort(key=lambda entry: entry["score"] or 0.0, reverse=True)
        main_svms = [self._config_in(entry).plain for entry in trials]
        return list(dict.fromkeys(main_svms))

    def tried_on_other_authors(self, sample: Sample, trait: str, config: Config) -> bool:
        """Tell whether the config's main SVM was tried on other authors than this sample's."""
        settings = config.table()
        main_svm = {key: value for key, value in settings.items() if key not in NOT_OF_THE_MAIN_SVM}
        for entry in self._entries_for(sample.lang, trait):
            # Older formats have no "sample", but the same folds imply the same authors.
            same_authors = any(entry.get(key) == sample.setup[key] for key in ("sample", "folds"))
            if not same_authors and main_svm.items() <= entry["config"].items():
                return True
        return False

    def find(self, sample: Sample, job: Job) -> Outcome | None:
        """Return what running the job would give, or None if the journal does not tell."""
        known = self._reusable.get((sample.lang, job.trait, job.config, job.stage))
        if known is None:
            return None
        if known.first_fold is not None and known.first_fold < job.cutoff:
            return replace(known, score=known.first_fold, pruned=True)
        if known.pruned:
            return None  # it was pruned by a higher cutoff than this job's
        if known.retry:
            return None
        return known

    def add(self, sample: Sample, job: Job, outcome: Outcome) -> None:
        """Append a finished job, and see that it reaches the disk."""
        line = json.dumps(_make_entry(sample, job, outcome), separators=(",", ":"))
        self._file.write(line.encode() + b"\n")
        self._file.flush()
        if self._path is not None:
            os.fsync(self._file.fileno())

    def _entries_for(self, lang: str, trait: str) -> list[Entry]:
        """List the lines of earlier runs for one language and trait."""
        return [
            entry for entry in self._entries if entry["lang"] == lang and entry["trait"] == trait
        ]

    def _config_in(self, entry: Entry) -> Config:
        """Read a line's config."""
        return Config().updated(entry["config"], self._path)


@contextmanager
def open_journal(path: Path | None) -> Iterator[Journal]:
    """Open or create a journal, and keep other searches out of it. None gives one in memory."""
    if path is None:
        yield Journal(None, io.BytesIO())
        return

    path.parent.mkdir(parents=True, exist_ok=True)
    real_path = path.resolve()
    lock = FileLock(real_path.with_name(f".{real_path.name}.lock"))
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


def _read_entries(file: BinaryIO, path: Path | None) -> list[Entry]:
    """Read every line, and mend the end of the file so that more lines can follow."""
    entries = []
    file.seek(0)
    for number, line in enumerate(file.readlines(), start=1):
        entry = _parse_line(line)
        is_ended = line.endswith(b"\n")
        may_be_ours = number > 1 or line.startswith(b"{")
        if entry is None and not is_ended and may_be_ours:
            warn(f"The last line of {path} is incomplete, so that trial will run again.")
            file.truncate(file.tell() - len(line))
            break

        if entry is not None:
            entries.append(entry)
        elif line.strip():
            warn(f"{path}, line {number} is not a trial, and is ignored.")
        if not is_ended:
            file.write(b"\n")
    return entries


def _parse_line(line: bytes) -> Entry | None:
    """Return the job that a line describes, or None if it is anything else."""
    try:
        entry = json.loads(line)
    except ValueError:
        return None
    if isinstance(entry, dict) and entry.keys() >= _REQUIRED_FIELDS:
        return entry
    return None


def _has_older_format(entry: Entry) -> bool:
    """Tell whether a line has an earlier format, whose authors may have been split another way."""
    return entry.get("format") in range(1, JOURNAL_VERSION)


def _setup_difference(entry: Entry, setup: Mapping[str, object]) -> Message | None:
    """Say why a line's score does not hold for this setup, or return None if it does."""
    if entry.get("format") != JOURNAL_VERSION:
        return Message("another format version")
    if entry.get("text") != TEXT_VERSION:
        return Message("another version's handling of text")
    for key, difference in _SETUP_DIFFERENCES.items():
        if entry.get(key) != setup[key]:
            return difference
    return None


def _outcome_in(entry: Entry) -> Outcome:
    """Read a line's outcome."""
    stored = {field.name: entry[field.name] for field in fields(Outcome) if field.name in entry}
    return Outcome(**stored)


def _make_entry(sample: Sample, job: Job, outcome: Outcome) -> Entry:
    """Describe a finished job. Fields that do not apply are left out, except for the score."""
    entry: Entry = {
        "lang": sample.lang,
        "trait": job.trait,
        "config": job.config.table(),
        "score": outcome.score,
    }
    for name, value in asdict(outcome).items():
        if value is not None and value is not False:
            entry[name] = value
    entry["stage"] = job.stage
    entry.update(sample.setup_of(job.trait))
    entry["format"] = JOURNAL_VERSION
    entry["text"] = TEXT_VERSION
    return entry
