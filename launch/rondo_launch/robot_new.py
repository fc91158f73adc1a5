"""The files that `rondo robot new` writes: a spec, and for a xacro file the URDF that it expands to."""

import hashlib
import io
import os
import re
import textwrap
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from rondo_launch import outputs

STAMP = "Written by `rondo robot new`, which replaces it until it is edited: "


def _stamp(body: str) -> str:
    return STAMP + hashlib.sha256(body.encode(errors="replace")).hexdigest()[:8]


def _is_unedited(path: Path) -> bool:
    first, _, body = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    return _stamp(body) in first


SPEC = outputs.Kind("an unedited spec from `rondo robot new`", outputs.YAML, _is_unedited)
EXPANSION = outputs.Kind("an unedited URDF from `rondo robot new`", (".urdf",), _is_unedited)


def robot_name(spec: Path, model: Path) -> str:
    """The spec's stem, or its folder's if that says nothing."""
    stem = spec.absolute().parent.name if spec.stem.lower() in ("spec", "robot") else spec.stem
    return re.sub(r"[^\w.-]+", "-", stem or model.stem).strip("-")[:64] or "robot"


def relative(path: Path, folder: Path) -> str:
    """From a folder, unless the two have only the root in common."""
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    return os.path.relpath(path, folder) if path.parts[:2] == folder.parts[:2] else str(path)


def urdf_text(root: ElementTree.Element, model: Path, folder: Path) -> str:
    """For a file in `folder`, with the meshes that are found from `model`."""
    from rondo_sim.robots.files.packages import Packages

    packages = Packages(model)
    for mesh in root.iter("mesh"):
        if found := packages.locate(mesh.get("filename", "")):
            mesh.set("filename", relative(found, folder))
    ElementTree.indent(root)
    body = ElementTree.tostring(root, "unicode") + "\n"
    return f"<!-- {_stamp(body)} -->\n{body}"


def spec_text(values: dict[str, Any], guesses: list[str]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1000
    yaml.indent(sequence=4, offset=2)
    yaml.dump(_styled(values), text)
    lines = [textwrap.fill(each, 120, initial_indent="# - ", subsequent_indent="#   ") for each in guesses]
    body = "\n".join([*lines, text.getvalue()])
    return f"# {_stamp(body)}\n{body}"


def _styled(value: Any, in_list: bool = False) -> Any:
    """Each item of a list has one line, and so has a list of plain values."""
    if isinstance(value, dict):
        mapping = CommentedMap({key: _styled(each) for key, each in value.items()})
        if in_list:
            mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list):
        items = CommentedSeq(_styled(each, in_list=True) for each in value)
        if not any(isinstance(each, dict) for each in value):
            items.fa.set_flow_style()
        return items
    return int(value) if isinstance(value, float) and value.is_integer() else value
