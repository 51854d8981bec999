"""The Python API, which the commands call.

It checks and adapts arguments, and leaves the algorithms to the layers below. It prints nothing,
and changes no signal handler or environment variable.
"""
