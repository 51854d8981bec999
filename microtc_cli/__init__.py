"""Author profiling with µTC. The API is loaded when first used, so that importing the package stays light."""

import logging
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from microtc_cli.api import MicroTC, MicroTCRegressor, load, read

__all__ = ["MicroTC", "MicroTCRegressor", "load", "read"]
__version__ = "0.2.0"

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from microtc_cli import api

    return getattr(api, name)
