"""What a model holds, as `microtc info` and `microtc train` show it."""

from itertools import zip_longest
from typing import Any

from microtc_cli.evaluation.results import plain
from microtc_cli.model.config import Config, for_numbers
from microtc_cli.model.manifest import Entry, Manifest
from microtc_cli.reports.estimates import Estimate, describe
from microtc_cli.tabular import printable
from microtc_cli.wording import edition_line, unit_of, with_language


def model_info(manifest: Manifest) -> dict[str, Any]:
    """Describe a model in JSON's types. None stands for what an older model does not say."""
    languages: dict[str, dict[str, Any]] = {lang: {} for lang in manifest.languages}
    for (lang, trait), entry in manifest.entries.items():
        languages[lang][trait] = {
            "classes": None if entry.numeric else dict(zip_longest(entry.classes, entry.sizes)),
            "config": entry.config,
            "estimate": plain(_estimate(entry)),
        }
        if entry.multi_label:
            languages[lang][trait]["multi_label"] = True
    layout = manifest.layout
    return {
        "version": manifest.version,
        "format": manifest.format,
        "seed": manifest.seed,
        "edition": manifest.edition.title,
        "columns": {
            "id": layout.id,
            "text": list(layout.text_headings) if layout.more_text else layout.text,
            "folders": layout.folders,
            "split": layout.split,
        },
        "languages": languages,
    }


def _estimate(entry: Entry) -> Estimate | None:
    """Return the expected scores of a trait of any kind, if the model has them."""
    return entry.estimate or entry.label_estimate or entry.number_estimate


def describe_expectations(manifest: Manifest) -> str:
    """Lay out the expected scores, or return an empty string if the model has none."""
    expectations = {}
    for task, entry in manifest.entries.items():
        expected = _estimate(entry)
        if expected:
            expectations[task] = expected
    return describe(expectations, unit_of(manifest.layout))


def describe_model(manifest: Manifest) -> str:
    """Describe a model for the terminal."""
    facts = {"version": manifest.version, "format": manifest.format, "seed": manifest.seed}
    known_facts = [f"{name} {value}" for name, value in facts.items() if value is not None]
    lines = [
        f"A microtc model: {', '.join(known_facts)}",
        edition_line(manifest.edition),
        str(manifest.layout),
    ]
    for (lang, trait), entry in manifest.entries.items():
        lines.append(f"{with_language(lang, trait)}: {_describe_classes(entry)}")
        default = for_numbers({}, "") if entry.numeric else Config()
        changes = Config().updated(entry.config, "").changes(default)
        lines += [f"  {change}" for change in changes or ["the default config"]]

    description = "\n".join(printable(line) for line in lines if line)
    expectations = describe_expectations(manifest)
    return f"{description}\n\n{expectations}" if expectations else description


def _describe_classes(entry: Entry) -> str:
    """List the classes with their numbers of training authors, where those are known."""
    if entry.numeric:
        return "a number"
    sizes = zip_longest(entry.classes, entry.sizes)
    listed = ", ".join(f"{name} {size}" if size else name for name, size in sizes)
    if not entry.multi_label:
        return listed
    how_many = "one or more" if entry.needs_a_label else "any number"
    return f"{how_many} of the labels {listed}"
