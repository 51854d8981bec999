"""The step of the build that compiles the kernel. Only setuptools imports this."""

import pybind11
from setuptools.command.build_ext import build_ext

# No flag names a processor, because an image is built on one machine and runs on another. Neither
# list allows fused arithmetic, so that all processors round alike.
GCC_FLAGS = ["-std=c++17", "-O3", "-g0", "-ffp-contract=off", "-fvisibility=hidden"]  # Clang's too
MICROSOFT_FLAGS = [
    "/std:c++17",
    "/O2",
    "/fp:precise",
    "/EHsc",  # C++ exceptions
    "/bigobj",  # pybind11 makes many functions
    "/utf-8",
    "/permissive-",  # this and the next make the compiler follow the standard
    "/Zc:lambda",
]


class Build(build_ext):  # type: ignore[misc]
    """The usual command, with what `pyproject.toml` cannot name: a path, and flags by compiler."""

    def build_extensions(self) -> None:
        """Add pybind11's headers and this compiler's flags, and compile."""
        self.compiler.add_include_dir(pybind11.get_include())
        is_microsoft = self.compiler.compiler_type == "msvc"
        for extension in self.extensions:
            extension.extra_compile_args = MICROSOFT_FLAGS if is_microsoft else GCC_FLAGS
        super().build_extensions()
