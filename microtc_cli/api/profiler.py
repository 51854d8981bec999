"""A trained model of every language and trait."""

import math
from collections.abc import Collection, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

import numpy as np

from microtc_cli.api.answering import answer, served, serving, sole
from microtc_cli.api.inputs import Names, PathLike, as_source, check_whole, open_unlabelled
from microtc_cli.api.predictions import Predictions
from microtc_cli.data import Dataset, concatenate, has_text, in_parts, no_text, number
from microtc_cli.editions import Edition
from microtc_cli.errors import DataError, UsageError, abridged, warn
from microtc_cli.evaluation.estimates import describe
from microtc_cli.evaluation.results import plain
from microtc_cli.files import check_outputs
from microtc_cli.formats.corpus import stream_authors
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.options import ReadOptions, as_names
from microtc_cli.formats.sources import Source
from microtc_cli.model.config import Config, Prior, for_numbers
from microtc_cli.model.explain import reasons, telling_terms
from microtc_cli.model.modelfile import (
    Entry,
    Languages,
    Manifest,
    ModelFile,
    is_model,
    model_file,
    write_model,
)
from microtc_cli.model.run import ESTIMATE, Asked
from microtc_cli.reports.explanation import Explanation
from microtc_cli.run_table import ClassifierScores, choose_labels
from microtc_cli.tabular import printable

Authors = Dataset | Source | PathLike | Any  # or a data frame


def parse_prior(prior: Asked, classes: Collection[str], adapt: bool) -> Asked:
    """A name stays as it is. Stated shares come back under their classes in lower case."""
    if adapt and prior == ESTIMATE:
        raise UsageError(
            "--adapt needs to be told the shares, and cannot estimate them. Give --prior another value."
        )
    if prior is None or prior in (*Prior, ESTIMATE):
        return prior
    pairs = (
        [part.rpartition("=")[::2] for part in prior.split(",")]
        if isinstance(prior, str)
        else prior.items()
    )
    shares = {str(name).strip().casefold(): number(str(share).strip()) for name, share in pairs}
    known = {name.casefold() for name in classes}
    valid = {name: own for name, own in shares.items() if own is not None and own >= 0}
    if shares != valid or not known.issuperset(shares) or not math.fsum(valid.values()):
        raise UsageError(
            f"--prior cannot be {prior!r}. Use training, equal, estimate, or CLASS=SHARE,... of {abridged(known, 30)}."
        )
    return valid


class Profiler:
    """From `train`, or from `Profiler.load`."""

    def __init__(self, manifest: Manifest, languages: Languages) -> None:
        self.manifest, self.languages = manifest, languages

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls.open_file(as_source(path))

    @classmethod
    def open_file(cls, path: Path) -> Self:
        return cls((file := ModelFile(path)).manifest, file)

    def save(self, path: PathLike) -> None:
        check_outputs([(file := model_file(Path(path)), is_model)])
        write_model(file, self.manifest, self.languages)

    @property
    def _entries(self) -> dict[tuple[str, str], Entry]:
        return {
            (lang, trait): entry
            for lang, own in self.manifest.languages.items()
            for trait, entry in own.items()
        }

    @property
    def info(self) -> dict[str, Any]:
        """What the model holds, as JSON's types. None stands for what an older model does not say."""
        manifest, languages = self.manifest, dict[str, dict[str, Any]]()
        for (lang, trait), entry in self._entries.items():
            sizes = None if entry.numeric else dict(zip_longest(entry.classes, entry.sizes))
            estimate = plain(entry.estimate or entry.number_estimate)
            languages.setdefault(lang, {})[trait] = {
                "classes": sizes,
                "config": entry.config,
                "estimate": estimate,
            }
        columns = {
            name: value for name, value in vars(manifest.layout).items() if name != "not_ids"
        }
        facts = {"version": manifest.version, "format": manifest.format, "seed": manifest.seed}
        return facts | {
            "edition": manifest.edition.title,
            "columns": columns,
            "languages": languages,
        }

    @property
    def estimates(self) -> str:
        found = {
            task: entry.estimate or entry.number_estimate for task, entry in self._entries.items()
        }
        return describe({task: own for task, own in found.items() if own})

    def __repr__(self) -> str:
        info = self.info
        facts = ", ".join(
            f"{name} {info[name]}"
            for name in ("version", "format", "seed")
            if info[name] is not None
        )
        lines = [
            f"A microtc model: {facts}",
            f"Edition: {info['edition']}",
            str(self.manifest.layout),
        ]
        for (lang, trait), entry in self._entries.items():
            sizes = (info["languages"][lang][trait]["classes"] or {"a number": None}).items()
            lines.append(
                f"{lang} {trait}: "
                + ", ".join(f"{name} {size or ''}".strip() for name, size in sizes)
            )
            changes = (
                Config()
                .updated(entry.config, "")
                .changes(for_numbers({}, "") if entry.numeric else Config())
            )
            lines += [f"  {change}" for change in changes or ["the default config"]]
        return "\n\n".join(
            filter(None, ["\n".join(map(printable, filter(None, lines))), self.estimates])
        )

    def open(self, source: Path | Any, selection: ReadOptions) -> Source:
        """A corpus to answer, whose columns are taken as those of the training corpus were."""
        if selection.only_lang and not serving(self.languages, selection.only_lang):
            raise UsageError(
                f"The model has no language {selection.only_lang}. Choose --lang from {abridged(self.languages)}."
            )
        return open_unlabelled(source, selection, self.manifest.layout, self.manifest.edition)

    def stream(self, data: Authors) -> Iterator[Dataset]:
        if isinstance(data, Dataset):
            return (data.take(rows) for rows in in_parts(range(len(data)), data.texts.__getitem__))
        corpus = data if isinstance(data, Source) else self.open(as_source(data), ReadOptions())
        return stream_authors(corpus, sole(self.languages))

    def _edition(self, year: str | int | None) -> Edition:
        if not (edition := ReadOptions(edition=year and str(year)).stated_edition):  # type: ignore[arg-type]
            return self.manifest.edition
        for lang, entries in self.manifest.languages.items():
            learned = (one for one in edition.traits if one.name in entries)
            usable = {
                one.name for one in learned if any(map(one.answer, entries[one.name].classes))
            }
            if not usable:
                raise UsageError(
                    f"The model has no {lang} labels that {edition.title} uses. Check --edition."
                )
            if lacking := [trait for trait in edition.names if trait not in usable]:
                warn(
                    f"{edition.title} also asks for {abridged(lacking)}, which the {lang} model cannot give."
                )
        return edition

    def predict(
        self,
        data: Authors,
        *,
        prior: Asked = None,
        adapt: bool = False,
        shares: bool = False,
        edition: str | int | None = None,
        jobs: int = 1,
    ) -> Predictions:
        """Authors who cannot be answered are in the result's `problems`."""
        check_whole("jobs", jobs, 1)
        entries = {
            " ".join(task): entry for task, entry in self._entries.items() if not entry.numeric
        }
        prior = parse_prior(
            prior, {name for entry in entries.values() for name in entry.classes}, adapt
        )
        lacking = [task for task, entry in entries.items() if not entry.config["calibrate"]]
        asked = {
            "--shares": shares,
            "--adapt": adapt,
            "--prior": prior not in (None, Prior.TRAINING),
        }
        if lacking and (flag := next(filter(asked.get, asked), None)):
            raise UsageError(
                f"{flag} needs probabilities, which {abridged(lacking)} lacks. Train it with calibrate = true."
            )
        return answer(
            self.stream(data), self.languages, self._edition(edition), prior, adapt, shares, jobs
        )

    def explain(
        self, data: Authors, *, top: int = 20, author: Names = (), trait: Names = ()
    ) -> Explanation:
        """The terms that speak most for each class, and the reasons for the answers of the named authors."""
        check_whole("top", top, 1)
        ids, traits = set(map(clean_id, as_names(author))), ReadOptions(trait=trait).trait
        if unknown := set(traits) - (known := {trait for _, trait in self._entries}):
            raise UsageError(
                f"The model has no trait {abridged(unknown)}. Choose --trait from {abridged(sorted(known))}."
            )
        data, by_language = served(concatenate(list(self.stream(data))), self.languages)
        if absent := ids - set(data.ids):
            raise DataError(f"{data.name} has no readable author {abridged(sorted(absent))}.")
        if len(data) and not any(map(has_text, data.texts)):
            raise no_text(data.name)
        result = Explanation({}, {}, data.problems)
        for lang, rows in sorted(by_language.items()):
            if classifiers := {
                name: one
                for name, one in self.languages[lang].items()
                if not traits or name in traits
            }:
                result.terms[lang] = telling_terms(
                    [data.texts[row] for row in rows], classifiers, top
                )
                for row in (row for row in rows if data.ids[row] in ids):
                    found = self._reasons(data.texts[row], classifiers, top)
                    result.authors.setdefault(lang, {})[data.ids[row]] = found
        return result

    def _reasons(self, posts: Any, classifiers: Mapping[str, Any], top: int) -> dict[str, Any]:
        """For the answers that `predict` gives, which an edition may tie to each other."""
        scores = [
            ClassifierScores.of(trait, one, np.zeros(1, int), *one.decide([posts]))
            for trait, one in classifiers.items()
        ]
        labels = {
            trait: label
            for trait, [label] in choose_labels(self.manifest.edition, scores, 1)[0].items()
        }
        return {
            trait: reasons(
                posts, one, top, labels[trait] if labels.get(trait) in one.classes else None
            )
            for trait, one in classifiers.items()
        }
