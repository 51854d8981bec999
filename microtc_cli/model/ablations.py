"""The variants of a config that `cv --ablate` compares: each has one thing changed."""

from collections.abc import Sequence
from dataclasses import replace

from microtc_cli.features.weighting import Weighting
from microtc_cli.model.config import Config, Prior
from microtc_cli.text.normalise import Handling

_WEIGHTINGS_FOR_NUMBERS = ("tfidf", "idf")
_WEIGHTINGS_FOR_CLASSES = (*_WEIGHTINGS_FOR_NUMBERS, "entropy+10", "blend+2")


def ablations(config: Config, *, numeric: bool) -> dict[str, Config]:
    """Return the variants of a config, each under a name that says what was changed."""
    variants = _with_other_values(config, numeric=numeric) | _with_a_part_removed(config)
    if config.calibrate:
        variants["calibrate=false"] = config.plain
    elif not numeric:
        variants["calibrate=true"] = replace(config, calibrate=True)
    return variants


def _with_other_values(config: Config, *, numeric: bool) -> dict[str, Config]:
    """Return the variants that give one key another value, under names such as `urls=keep`."""
    values_by_key: dict[str, Sequence[object]] = {}
    for key, value in config.text._asdict().items():
        values_by_key[key] = [False, True] if isinstance(value, bool) else list(Handling)
    weightings = _WEIGHTINGS_FOR_NUMBERS if numeric else _WEIGHTINGS_FOR_CLASSES
    values_by_key["weighting"] = [Weighting.parse(name) for name in weightings]
    values_by_key["min_authors"] = [1, 2, 5]
    values_by_key["cost"] = [float(f"{cost:.3g}") for cost in (config.cost / 3, config.cost * 3)]
    if config.calibrate:
        values_by_key["prior"] = list(Prior)

    variants = {}
    for key, values in values_by_key.items():
        for value in values:
            variant = config.with_value(key, value)
            if variant != config:
                [change] = variant.changes(config)
                variants[change.replace(" ", "").replace('"', "")] = variant
    return variants


def _with_a_part_removed(config: Config) -> dict[str, Config]:
    """Return the variants that lack one tokenizer or member, under names such as `no char4`."""
    variants = {}
    if len(config.tokenizers) > 1:
        for removed in config.tokenizers:
            tokenizers = tuple(name for name in config.tokenizers if name != removed)
            variants[f"no {removed}"] = replace(config, tokenizers=tokenizers)
    for member in config.committee:
        committee = tuple(name for name in config.committee if name != member)
        variants[f"no {member}"] = replace(config, committee=committee)
    if len(config.committee) > 1:
        variants["no committee"] = replace(config, committee=())
    for extra in config.extra_members:
        variants[f"no {extra.title.removeprefix('the ')}"] = config.without_extra_members()
    return variants
