"""A config with each setting or member changed in turn."""

from collections.abc import Sequence
from dataclasses import replace

from microtc_cli.features.weighting import Weighting
from microtc_cli.model.config import Config, Prior
from microtc_cli.text.normalise import Handling

_WEIGHTINGS = [Weighting.parse(name) for name in ("tfidf", "idf", "entropy+10", "blend+2")]


def ablations(config: Config, numeric: bool = False) -> dict[str, Config]:
    """By a name that says what was changed."""
    choices = {
        key: (False, True) if isinstance(value, bool) else tuple(Handling)
        for key, value in config.text._asdict().items()
    }
    others: dict[str, Sequence[object]] = {
        "weighting": [one for one in _WEIGHTINGS if not numeric or one.smoothing is None],
        "min_authors": [1, 2, 5],
        "cost": [float(f"{config.cost / 3:.3g}"), float(f"{config.cost * 3:.3g}")],
        "prior": list(Prior) if config.calibrate else [],
    }
    changed = [
        config.with_value(key, value)
        for key, values in (choices | others).items()
        for value in values
    ]
    found = {
        one.changes(config)[0].replace(" ", "").replace('"', ""): one
        for one in changed
        if one != config
    }
    for tokenizer in config.tokenizers if len(config.tokenizers) > 1 else ():
        rest = tuple(one for one in config.tokenizers if one != tokenizer)
        found[f"no {tokenizer}"] = replace(config, tokenizers=rest)
    for seat in config.committee:
        found[f"no {seat}"] = replace(
            config, committee=tuple(one for one in config.committee if one != seat)
        )
    if len(config.committee) > 1:
        found["no committee"] = replace(config, committee=())
    if config.encoder:
        found["no encoder"] = replace(config, encoder="")
    if config.calibrate:
        found["calibrate=false"] = config.plain
    elif not numeric:
        found["calibrate=true"] = replace(config, calibrate=True)
    return found
