"""The Python API. It prints nothing, and leaves signals and the environment alone."""

from microtc_cli.api.estimators import MicroTC, load
from microtc_cli.api.inputs import read

__all__ = ["MicroTC", "load", "read"]
