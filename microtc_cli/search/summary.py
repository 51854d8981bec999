"""What a search prints at its end."""

import json
from collections.abc import Sequence

from microtc_cli.model.config import Config
from microtc_cli.search.contest import Winner
from microtc_cli.tabular import table


def summarise(winners: Sequence[Winner], metric: str, seed: int) -> str:
    rows = [(one.lang, one.trait, one.trials, one.score, one.validation, one.default_validation) for one in winners]
    header = "lang", "trait", "trials", "cross-validation", "validation", "default's validation"
    lines = [f"Winners by {metric}, seed {seed}", table(header, rows), ""]
    default = Config().table()
    for winner in winners:
        changes = [(key, value) for key, value in winner.config.table().items() if value != default[key]]
        lines.append(f"{winner.lang} {winner.trait}: {winner.reason}" + "; differs from the default in" * bool(changes))
        lines += [f"  {key} = {json.dumps(value)}" for key, value in changes]
    return "\n".join(lines)
