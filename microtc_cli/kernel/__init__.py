"""The compiled loops: tokenizing, counting, scoring and the linear solver.

`_compiled.pyi` describes every name, and `module.cpp` has a map of the C++ files. Decisions, such
as what a URL is or how a count is weighted, stay in Python, which passes them in as tables.

Each call covers one batch or one pass, so that Python can answer Ctrl-C between calls.
"""

from microtc_cli.kernel._compiled import *  # noqa: F403
