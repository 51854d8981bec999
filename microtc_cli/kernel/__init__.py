"""The compiled loops. No call runs for long, so Python answers Ctrl-C between them. Policy stays in Python."""

from microtc_cli.kernel._compiled import *  # noqa: F403
