"""The Python API. It prints nothing, and leaves signals and the environment alone."""

from microtc_cli.api.estimators import MicroTC, MicroTCRegressor, load
from microtc_cli.api.inputs import read

__all__ = ["MicroTC", "MicroTCRegressor", "load", "read"]
