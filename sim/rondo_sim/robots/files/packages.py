"""Finding ROS packages and their files, with no ROS."""

import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

DEPTH, LEVELS, MOST_FOLDERS = 4, 5, 20_000
"""A workspace is searched this deep, from this many folders above the model, and no further than so many folders."""
SKIPPED = ("build", "log", "meshes", "node_modules", "site-packages")


class Packages:
    """Those around one model: above it, in its workspace, and in a sourced ROS installation."""

    def __init__(self, model: Path) -> None:
        self._model = model.resolve()
        self._workspace = self._search()
        self._found: dict[str, Path] = {}

    def find(self, name: str) -> Path | None:
        for folder in self._model.parents:
            if name in (_package_name(folder), folder.name) and not (folder / name / "package.xml").is_file():
                return folder
            if (folder / name).is_dir() and _package_name(folder / name) == name:
                return folder / name
        for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
            if (shared := Path(prefix, "share", name)).is_dir():
                return shared
        while name not in self._found and (package := next(self._workspace, None)):
            self._found.setdefault(*package)
        return self._found.get(name)

    def locate(self, address: str, folder: str = "") -> Path | None:
        """A file by its `package://`, `file://` or path. `folder` is where the model says that its meshes are."""
        scheme, _, rest = address.strip().replace("\\", "/").rpartition("://")
        here = self._model.parent
        if scheme not in ("package", "model"):
            return _first_file([here / rest, here / folder / rest, here / folder / Path(rest).name, here.parent / rest])
        name, _, inside = rest.partition("/")
        above = self._model.parents
        # A package that was copied out of its workspace has often lost its name.
        return (
            _first_file([each / name / inside for each in above])
            or _first_file([package / inside] if (package := self.find(name)) else [])
            or _first_file([*(each / inside for each in above), here / folder / Path(inside).name])
        )

    def _search(self) -> Iterator[tuple[str, Path]]:
        """The nearest first."""
        seen: set[Path] = set()
        for top in self._model.parents[:-1][:LEVELS]:
            level = [top]
            for _ in range(DEPTH):
                below = []
                for folder in (each for each in level if each not in seen):
                    seen.add(folder)
                    if len(seen) > MOST_FOLDERS:
                        return
                    if name := _package_name(folder):
                        yield name, folder
                    below += _folders(folder)
                level = below


def _package_name(folder: Path) -> str | None:
    try:
        return (ElementTree.parse(folder / "package.xml").findtext("name") or "").strip()
    except (OSError, ElementTree.ParseError):
        return None


def _folders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return sorted(
                Path(each) for each in entries if each.is_dir() and each.name[0] != "." and each.name not in SKIPPED
            )
    except OSError:
        return []


def _first_file(places: list[Path]) -> Path | None:
    """Files that were named on Windows may differ in case."""
    if found := next(filter(os.path.isfile, places), None):
        return found
    for place in (each for each in places if os.path.isdir(each.parent)):  # noqa: PTH112 - It never raises.
        if found := next((each for each in place.parent.glob("*") if each.name.lower() == place.name.lower()), None):
            return found if found.is_file() else None
    return None
