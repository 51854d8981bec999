"""Author profiling with µTC: gender, language variety, age, or a trait of your own.

Start with `read`, `train` and `Profiler.predict`, or with the estimator `MicroTC`. Each name is
loaded when it is first used, so that importing the package stays quick.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from microtc_cli.api.cross_validation import cross_validate
    from microtc_cli.api.estimators import MicroTC, MicroTCRegressor, load
    from microtc_cli.api.evaluation import Evaluation
    from microtc_cli.api.inputs import read
    from microtc_cli.api.population import estimate_shares
    from microtc_cli.api.population_result import Shares
    from microtc_cli.api.predictions import Predictions
    from microtc_cli.api.profiler import Profiler
    from microtc_cli.api.sampling import Sample, sample
    from microtc_cli.api.scoring import evaluate
    from microtc_cli.api.searching import Searched, search
    from microtc_cli.api.training import train
    from microtc_cli.data import Dataset
    from microtc_cli.errors import DataError, UsageError
    from microtc_cli.reports.explanation import Explanation

__version__ = "0.4.0"
__all__ = [
    "DataError",
    "Dataset",
    "Evaluation",
    "Explanation",
    "MicroTC",
    "MicroTCRegressor",
    "Predictions",
    "Profiler",
    "Sample",
    "Searched",
    "Shares",
    "UsageError",
    "cross_validate",
    "estimate_shares",
    "evaluate",
    "load",
    "read",
    "sample",
    "search",
    "train",
]

_MODULE_OF_NAME = {
    "DataError": "errors",
    "Dataset": "data",
    "Evaluation": "api.evaluation",
    "Explanation": "reports.explanation",
    "MicroTC": "api.estimators",
    "MicroTCRegressor": "api.estimators",
    "Predictions": "api.predictions",
    "Profiler": "api.profiler",
    "Sample": "api.sampling",
    "Searched": "api.searching",
    "Shares": "api.population_result",
    "UsageError": "errors",
    "cross_validate": "api.cross_validation",
    "estimate_shares": "api.population",
    "evaluate": "api.scoring",
    "load": "api.estimators",
    "read": "api.inputs",
    "sample": "api.sampling",
    "search": "api.searching",
    "train": "api.training",
}

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used."""
    if name not in _MODULE_OF_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_MODULE_OF_NAME[name]}")
    return getattr(module, name)


def __dir__() -> list[str]:
    """List the public names, for `dir`, `help` and completion."""
    return [*__all__, "__version__"]
