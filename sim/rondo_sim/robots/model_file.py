"""Reading an MJCF or a URDF."""

import shlex
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from rondo_core.errors import RondoError

MAX_BYTES = 50_000_000
MESHES = (".stl", ".obj")
"""The kinds that MuJoCo reads."""
UNDRAWN = 3
"""The geoms of this group are for collisions alone."""


def read_model(path: Path) -> mujoco.MjSpec:
    """It is known to compile."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit for a robot's model")
        root = ElementTree.fromstring(path.read_bytes().lstrip())
        spec = _from_urdf(root, path) if root.tag == "robot" else mujoco.MjSpec.from_file(str(path))
        spec.compile()
    except OSError as error:
        raise RondoError(f"cannot read the robot's model {path}: {error.strerror}") from None
    except (ValueError, ElementTree.ParseError) as error:
        raise RondoError(f"cannot load the robot's model {path}: {' '.join(str(error).split())}") from None
    return spec


def _from_urdf(root: ElementTree.Element, path: Path) -> mujoco.MjSpec:
    if any("xacro" in element.tag for element in root.iter()):
        command = shlex.join(["xacro", str(path), "-o", str(path.with_name("expanded.urdf"))])
        raise RondoError(f"{path} has macros; expand them first, with `{command}`")
    for link in root.iter("link"):
        for part in link.findall("visual") + link.findall("collision"):
            if (mesh := part.find("geometry/mesh")) is None:
                continue
            name = mesh.get("filename", "")
            if name.lower().endswith(MESHES):
                mesh.set("filename", str(_locate(name, path)))
            elif part.tag == "visual":
                link.remove(part)
            else:
                raise RondoError(f"{path}: {link.get('name')} collides as {name}; convert that to STL or OBJ")
    if root.find("mujoco") is None:
        options = {"discardvisual": "false", "strippath": "false", "fusestatic": "false"}
        ElementTree.SubElement(ElementTree.SubElement(root, "mujoco"), "compiler", options)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, "unicode"))
    for body in spec.bodies:
        for geom in body.geoms if any(not geom.contype for geom in body.geoms) else ():
            geom.group = UNDRAWN if geom.contype else geom.group
    return spec


def _locate(name: str, urdf: Path) -> Path:
    """A `package://` is looked for in each folder above the URDF: as that folder, or in it."""
    urdf = urdf.resolve()
    if name.startswith("package://"):
        package, _, inside = name.removeprefix("package://").partition("/")
        places = [folder / middle / inside for folder in urdf.parents for middle in (package, "")]
    else:
        places = [urdf.parent / name.removeprefix("file://")]
    if not (found := next(filter(Path.is_file, places), None)):
        raise RondoError(f"{urdf} needs the mesh {name}, which is not at {places[0]}" + " or above" * bool(places[1:]))
    return found
