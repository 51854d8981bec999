"""Used only by setuptools, to compile the kernel."""

import pybind11
from setuptools.command.build_ext import build_ext


class Build(build_ext):  # type: ignore[misc]
    def build_extensions(self) -> None:
        self.compiler.add_include_dir(pybind11.get_include())
        super().build_extensions()
