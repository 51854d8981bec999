"""The package's layers, and what its public names promise."""

import ast
import graphlib
import inspect
import re
from pathlib import Path

import pytest

import microtc_cli

PACKAGE = Path(__file__).parent.parent / "microtc_cli"

# From the top down. The modules directly in the package lie below all of these.
LAYERS = [
    "cli",
    "api",
    "tuning",
    "reports",
    "model",
    "evaluation",
    "formats",
    "features",
    "text",
    "kernel",
]


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def imported_modules(path, modules):
    """Return the package's modules that a file imports, also inside its functions."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                names.add(submodule if submodule in modules else node.module)
    return names & modules


@pytest.fixture(scope="module")
def imports():
    """The import graph, without the two entry points, which only hand on what lies below."""
    paths = {module_name(path): path for path in PACKAGE.rglob("*.py")}
    del paths["microtc_cli"], paths["microtc_cli.__main__"]
    return {name: imported_modules(path, set(paths)) for name, path in paths.items()}


def depth(module):
    layer = module.split(".")[1]
    return LAYERS.index(layer) if layer in LAYERS else len(LAYERS)


def test_the_graph_has_imports_from_inside_functions(imports):
    assert "microtc_cli.api.profiler" in imports["microtc_cli.cli.info"]


def test_no_module_imports_from_a_layer_above_its_own(imports):
    upward = [
        (module, imported)
        for module in imports
        for imported in imports[module]
        if depth(imported) < depth(module)
    ]
    assert upward == []


def test_there_is_no_import_cycle(imports):
    order = list(graphlib.TopologicalSorter(imports).static_order())  # raises on a cycle
    assert len(order) == len(imports)


def public_callables():
    """Yield every public function, estimator and method that takes the user's arguments."""
    for name in microtc_cli.__all__:
        value = getattr(microtc_cli, name)
        if inspect.isfunction(value) or name.startswith("MicroTC"):
            yield pytest.param(value, id=name)
    classes = ["MicroTC", "MicroTCRegressor", "Profiler", "Predictions", "Searched"]
    methods = ["fit", "predict", "score", "explain", "explain_author", "save", "load", "write"]
    for name in classes:
        for method in [*methods, "decision_function", "settings"]:
            value = getattr(getattr(microtc_cli, name), method, None)
            if callable(value):
                yield pytest.param(value, id=f"{name}.{method}")


@pytest.mark.parametrize("function", list(public_callables()))
def test_help_explains_every_parameter(function):
    parameters = set(inspect.signature(function).parameters) - {"self"}
    explained = set(re.findall(r"^    (\w+):", inspect.getdoc(function), re.MULTILINE))
    assert parameters <= explained


def test_dir_lists_the_public_names():
    assert {"train", "Predictions", "DataError"} <= set(dir(microtc_cli))
