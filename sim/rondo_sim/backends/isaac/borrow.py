"""Runs a module or a script in Isaac Lab's interpreter, with Rondo from the environment that it is installed in.

Its arguments are that environment's folders as JSON, and then `-m MODULE` or a file, with their own arguments.
"""

import json
import runpy
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import Distribution, DistributionFinder, MetadataPathFinder
from pathlib import Path

COMPILED = (".so", ".pyd")


class Borrowed(DistributionFinder):
    """The last resort for an import: Rondo, a lab's own packages, and whatever else there is plain Python."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if path is not None or not (spec := PathFinder.find_spec(name, self._folders)):
            return None
        # A namespace package's own list of folders would be looked up again, on `sys.path`.
        if spec.origin is None:
            spec.submodule_search_locations = [str(each) for each in self._named(name) if each.is_dir()]
        files = [file for folder in spec.submodule_search_locations or () for file in Path(folder).rglob("*")]
        compiled = any(file.suffix in COMPILED for file in (*files, Path(spec.origin or "")))
        return None if compiled else spec

    def find_distributions(self, context: DistributionFinder.Context | None = None) -> Iterable[Distribution]:
        """Only by name, or libraries would load the plug-ins of that environment's packages."""
        if context is None or not context.name:
            return ()
        return MetadataPathFinder.find_distributions(self.Context(name=context.name, path=self._folders))

    def _named(self, name: str) -> list[Path]:
        return [Path(folder, name) for folder in self._folders]


if __name__ == "__main__":
    folders, *sys.argv = sys.argv[1:]
    sys.meta_path.append(Borrowed(json.loads(folders)))
    if sys.argv[0] == "-m":
        del sys.argv[0]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
        runpy.run_path(sys.argv[0], run_name="__main__")
