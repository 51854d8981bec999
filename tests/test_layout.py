import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "microtc_cli"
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


def test_each_layer_imports_only_from_those_below():
    imports = set()
    for layer in LAYERS:
        for node in (
            node
            for path in (PACKAGE / layer).rglob("*.py")
            for node in ast.walk(ast.parse(path.read_text()))
        ):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("microtc_cli."):
                imports.add((layer, node.module.split(".")[1]))
    assert ("cli", "api") in imports
    assert not {
        (ours, theirs) for ours, theirs in imports if theirs in LAYERS[: LAYERS.index(ours)]
    }
