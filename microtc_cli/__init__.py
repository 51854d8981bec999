"""Author profiling with µTC. The API is loaded when first used, so that importing the package stays light."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from microtc_cli.api.estimators import MicroTC, MicroTCRegressor, load
    from microtc_cli.api.inputs import read
    from microtc_cli.api.profiler import Profiler
    from microtc_cli.api.scoring import cross_validate, evaluate
    from microtc_cli.api.searching import search
    from microtc_cli.api.training import train

__all__ = [
    "MicroTC",
    "MicroTCRegressor",
    "Profiler",
    "cross_validate",
    "evaluate",
    "load",
    "read",
    "search",
    "train",
]
__version__ = "0.3.0"

_MODULES = {"read": "inputs", "Profiler": "profiler", "search": "searching", "train": "training"}
_MODULES |= {"cross_validate": "scoring", "evaluate": "scoring"}

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api.{_MODULES.get(name, 'estimators')}"), name)
