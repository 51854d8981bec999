"""The step of the build that compiles the kernel. Only setuptools imports this."""

import pybind11
from setuptools.command.build_ext import build_ext


class Build(build_ext):  # type: ignore[misc]
    """The usual command, with pybind11's headers, whose path `pyproject.toml` cannot name."""

    def build_extensions(self) -> None:
        """Add pybind11's headers to the include path, and compile."""
        self.compiler.add_include_dir(pybind11.get_include())
        super().build_extensions()
