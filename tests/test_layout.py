"""Imports point one way."""

import ast
from graphlib import TopologicalSorter

import pytest

from tests.conftest import CHECKOUT

LAYERS = [
    {"protocol"},
    {"subject"},
    {"bus", "models", "analysis", "sandbox"},
    {"judges"},
    {"engine"},
    {"ranking"},
    {"evaluation", "calibration", "comparison", "hackathon"},
    {"auditing", "service"},
    {"account"},
    {"views"},
    {"github"},
    {"cli", "api"},
    {"__init__", "__main__"},
]
HEIGHT = {package: height for height, layer in enumerate(LAYERS) for package in layer}
SOURCE = CHECKOUT / "debate"


def module_named(name):
    path = CHECKOUT.joinpath(*name.split("."))
    return next((file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None)


def imported_by(path):
    """Wherever in the file the import stands."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (
                module_named(f"{node.module}.{n.name}") or module_named(node.module) for n in node.names
            )
        elif isinstance(node, ast.Import):
            yield from (module_named(alias.name) for alias in node.names)


def parts(path):
    return path.relative_to(SOURCE).with_suffix("").parts


IMPORTS = [
    (parts(path), parts(other))
    for path in SOURCE.rglob("*.py")
    for other in imported_by(path)
    if other and other.is_relative_to(SOURCE)
]


def test_no_package_imports_from_beside_or_above_it():
    crossing = [(home, other) for home, other in IMPORTS if home[0] != other[0]]

    assert crossing
    assert [(home, other) for home, other in crossing if HEIGHT[other[0]] >= HEIGHT[home[0]]] == []


@pytest.mark.parametrize("depth", [2, 3], ids=["subpackages", "modules"])
def test_nothing_imports_in_a_circle(depth):
    order = TopologicalSorter()
    for home, other in IMPORTS:
        if home[:depth] != other[:depth]:
            order.add(home[:depth], other[:depth])

    # A circle raises CycleError, which names it.
    assert list(order.static_order())
