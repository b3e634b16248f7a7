import ast
import sys
from pathlib import Path

import oddsmith.engine


def test_the_engine_imports_only_numpy_scipy_and_lark_and_statsmodels_in_one_file():
    for path in Path(oddsmith.engine.__file__).parent.rglob("*.py"):
        imported = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= {node.module} if isinstance(node, ast.ImportFrom) else {each.name for each in node.names}
        outside = {name.split(".")[0] for name in imported if not name.startswith("oddsmith.engine")}
        allowed = {"numpy", "scipy", "lark", *["statsmodels"] * (path.name == "generalized.py")}
        assert outside - sys.stdlib_module_names <= allowed, path
