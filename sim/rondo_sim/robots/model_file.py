"""Reading an MJCF or a URDF."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from rondo_core.errors import RondoError
from rondo_sim.robots.files.macros import has_macros
from rondo_sim.robots.files.meshes import collides, embed_meshes
from rondo_sim.robots.files.mjcf import leave_scene
from rondo_sim.robots.files.packages import Packages
from rondo_sim.robots.files.urdf import from_urdf, mimics, top_speeds

MAX_BYTES = 50_000_000
UNDRAWN = 3
"""The geoms of this group are for collisions alone."""


@dataclass
class ModelFile:
    """A robot alone, with its meshes embedded. It is known to compile."""

    spec: mujoco.MjSpec
    notes: list[str] = field(default_factory=list)
    """What was left out or mended."""
    lost_solids: list[str] = field(default_factory=list)
    """The meshes that it should collide as, each with why it cannot."""
    top_speeds: dict[str, float] = field(default_factory=dict)
    mimics: set[str] = field(default_factory=set)
    words: str = ""
    """The names of its parts, their meshes and its plugins."""


def read_model(path: Path) -> ModelFile:
    try:
        root = parse(path, text := read_bytes(path))
        if root.tag == "robot" and has_macros(ElementTree.tostring(root)):
            command = shlex.join(["rondo", "robot", "new", str(path), "-o", "SPEC"])
            raise RondoError(f"{path} has xacro macros; `{command}` expands them, and writes a spec")
        return _read(root, path, text)
    except ValueError as error:
        raise RondoError(f"cannot load the robot's model {path}: {' '.join(str(error).split())}") from None


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit for a robot's model")
        return path.read_bytes().lstrip()
    except OSError as error:
        raise RondoError(f"cannot read the robot's model {path}: {error.strerror}") from None


def parse(path: Path, text: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        if b"<mujoco" not in text or b"<robot" in text:
            raise RondoError(f"cannot load the robot's model {path}: {error}") from None
        return ElementTree.Element("mujoco")  # MuJoCo's parser allows more, such as `--` in a comment.
    if root.tag not in ("robot", "mujoco"):
        raise RondoError(f"{path} begins with <{root.tag}>; a robot's model is an MJCF, a URDF or a xacro file")
    return root


def _read(root: ElementTree.Element, path: Path, text: bytes) -> ModelFile:
    packages, notes = Packages(path), list[str]()
    words = [Path(each.get(key, "")).name for each in root.iter() for key in ("name", "filename", "file", "model")]
    if root.tag == "robot":
        speeds, followers = top_speeds(root), mimics(root)
        spec, folder = from_urdf(root, notes)
        file = ModelFile(spec, notes, top_speeds=speeds, mimics=followers)
        for body in spec.bodies:
            for geom in filter(collides, body.geoms if not all(map(collides, body.geoms)) else ()):
                geom.group = UNDRAWN
    else:
        spec = _from_mjcf(path, text)
        file, folder = ModelFile(spec, notes), spec.meshdir
        leave_scene(spec)
        for number, body in enumerate(spec.bodies):
            body.name = body.name or f"body {number}"
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    drawn = [body for body in spec.bodies if any(geom.group < UNDRAWN for geom in body.geoms)]
    faults = embed_meshes(spec, lambda address: packages.locate(address, folder))
    for body in (body for body in drawn if all(geom.group >= UNDRAWN for geom in body.geoms)):
        for geom in body.geoms:
            geom.group = 0
    file.words = " ".join(filter(None, words))
    file.lost_solids = [fault for fault, solid in faults if solid]
    if faults:
        notes.append(f"{len(faults)} of its meshes cannot be read, and are left out, such as {faults[0][0]}")
    try:
        spec.compile()
    except ValueError as error:
        if not faults:
            raise
        raise ValueError(f"{error}; it may need the mesh {faults[0][0]}") from None
    return file


def _from_mjcf(path: Path, text: bytes) -> mujoco.MjSpec:
    """MuJoCo picks its reader by the suffix, and finds included files only from a path."""
    if path.suffix == ".xml":
        return mujoco.MjSpec.from_file(str(path.absolute()))
    return mujoco.MjSpec.from_string(text.decode())
