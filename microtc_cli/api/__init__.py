"""The Python API, which the commands call. It prints nothing, and leaves signals and the environment alone."""
