"""Author profiling with µTC."""

__version__ = "0.1.0"
