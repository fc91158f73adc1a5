"""`python -m benchmarks` lists the benchmarks, and `python -m benchmarks NAME --help` tells of one."""

import argparse
import ast
import sys
from importlib import import_module
from pathlib import Path


def listed() -> dict[str, tuple[str, str]]:
    """The module and the description of each, by its name. None is imported, since some need ROS."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("*/*.py")):
        tree = ast.parse(path.read_bytes())
        if any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in tree.body):
            found[path.stem.replace("_", "-")] = f"benchmarks.{path.parent.name}.{path.stem}", ast.get_docstring(tree)
    return found


if __name__ == "__main__":
    benchmarks, name = listed(), sys.argv.pop(1) if sys.argv[1:] else "--help"
    if name not in benchmarks:
        print(__doc__, *(f"{name:18} {text.splitlines()[0]}" for name, (_, text) in benchmarks.items()), sep="\n")
        if name not in ("-h", "--help"):
            print(f"There is no benchmark '{name}'.", file=sys.stderr)
            sys.exit(2)
    else:
        (module, text), plain = benchmarks[name], argparse.RawDescriptionHelpFormatter
        parser = argparse.ArgumentParser(f"python -m benchmarks {name}", description=text, formatter_class=plain)
        import_module(module).main(parser)
