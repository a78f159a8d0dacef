"""Imports point one way."""

import re

from tests.conftest import CHECKOUT

LAYERS = [
    {"core"},
    {"subject"},
    {"bus", "models"},
    {"panel"},
    {"ranking"},
    {"evaluation", "calibration", "comparison", "jury"},
    {"review", "service"},
    {"views"},
    {"cli", "api"},
    {"__init__", "__main__"},
]
HEIGHT = {package: height for height, layer in enumerate(LAYERS) for package in layer}


def test_no_package_imports_from_beside_or_above_it():
    upward = []
    for path in (CHECKOUT / "debate").rglob("*.py"):
        home = path.relative_to(CHECKOUT / "debate").parts[0].removesuffix(".py")
        for imported in re.findall(r"^\s*from debate\.(\w+)", path.read_text(encoding="utf-8"), re.M):
            if imported != home and HEIGHT[imported] >= HEIGHT[home]:
                upward.append((path.name, imported))

    assert upward == []
