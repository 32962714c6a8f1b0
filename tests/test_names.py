import ast
from collections import defaultdict
from pathlib import Path

import whyfor


def test_no_two_classes_share_a_name():
    package, files = Path(whyfor.__file__).parent, defaultdict(list)
    for file in package.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(str(file.relative_to(package)))
    assert "Example" in files
    assert {name: places for name, places in files.items() if len(places) > 1} == {}
