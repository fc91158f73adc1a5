"""From a URDF as ROS would take it to one that MuJoCo reads in the same way."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

COMPILER = {"discardvisual": "false", "strippath": "false", "fusestatic": "false", "meshdir": ""}
MOMENTS = [["ixx", "ixy", "ixz"], ["ixy", "iyy", "iyz"], ["ixz", "iyz", "izz"]]


def from_urdf(root: Element, notes: list[str]) -> tuple[mujoco.MjSpec, str]:
    """The model, whose meshes have their addresses for files, and the folder that it names for them."""
    extension = root.find("mujoco")
    extension = ElementTree.SubElement(root, "mujoco") if extension is None else extension
    compiler = extension.find("compiler")
    compiler = ElementTree.SubElement(extension, "compiler") if compiler is None else compiler
    folder = compiler.get("meshdir", "")
    compiler.attrib.update(COMPILER)
    for element in [each for each in root if each.tag not in ("link", "joint", "material", "mujoco")]:
        root.remove(element)
    _drop_loose_links(root, notes)
    _weigh_links(root, notes)
    _drop_repeats(root)
    # MuJoCo knows a mesh by its file's stem, which two folders may share.
    addresses = list(dict.fromkeys(mesh.get("filename", "") for mesh in root.iter("mesh")))
    for mesh in root.iter("mesh"):
        mesh.set("filename", f"mesh{addresses.index(mesh.get('filename', ''))}_.stl")
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, "unicode"))
    for each in spec.meshes:
        each.file = addresses[int(each.file.removeprefix("mesh").removesuffix("_.stl"))]
    return spec, folder


def top_speeds(root: Element) -> dict[str, float]:
    """Of the joints that have one, in rad/s. MuJoCo does not keep them."""
    limits = {joint.get("name", ""): joint.find("limit") for joint in root.findall("joint")}
    speeds = {name: float(limit.get("velocity", 0)) for name, limit in limits.items() if limit is not None}
    return {name: speed for name, speed in speeds.items() if speed > 0}


def mimics(root: Element) -> set[str]:
    """The joints that only follow another."""
    return {joint.get("name", "") for joint in root.findall("joint") if joint.find("mimic") is not None}


def _ends(joint: Element) -> tuple[str, str]:
    parent, child = (joint.find(tag) for tag in ("parent", "child"))
    if parent is None or child is None:
        raise ValueError(f"the joint '{joint.get('name')}' needs a parent and a child")
    return parent.get("link", ""), child.get("link", "")


def _top(link: str, parents: dict[str, str]) -> str:
    for _ in parents:  # No further, should they form a loop.
        link = parents.get(link, link)
    return link


def _drop_loose_links(root: Element, notes: list[str]) -> None:
    """Frames and accessories that hang on nothing. A part that moves is never dropped."""
    links, joints = root.findall("link"), root.findall("joint")
    names = {link.get("name", "") for link in links}
    parents = {child: parent for parent, child in map(_ends, joints) if parent in names}
    moving = {_top(_ends(joint)[1], parents) for joint in joints if joint.get("type") != "fixed"}
    loose = {name for name in names if _top(name, parents) not in moving} if moving else set()
    for part in (*links, *joints):
        if (part.get("name") if part.tag == "link" else _ends(part)[1]) in loose:
            root.remove(part)
    if loose:
        notes.append(f"the links {', '.join(sorted(loose))} are joined to nothing, and are left out")


def _weigh_links(root: Element, notes: list[str]) -> None:
    """A link with no inertial weighs nothing, unless nothing that it is fixed to has one either."""
    fixed = {_ends(joint)[1]: _ends(joint)[0] for joint in root.findall("joint") if joint.get("type") == "fixed"}
    links = {link.get("name", ""): link for link in root.findall("link")}
    weighed = {_top(name, fixed) for name, link in links.items() if _mass(link) > 0}
    solid = {_top(name, fixed) for name, link in links.items() if link.find("collision") is not None}
    for name, link in links.items():
        if _mass(link) > 0:
            if _mend_inertia(link):
                notes.append(
                    f"the link '{name}' has an inertia that no body can have, and gets the nearest that can be"
                )
            continue
        origins = link.findall("inertial/origin")
        for inertial in link.findall("inertial"):
            link.remove(inertial)
        if (top := _top(name, fixed)) in weighed or top not in solid:
            mass = 1e-6 * (top == name and top not in weighed)  # MuJoCo cannot move a link that has none.
            inertial = ElementTree.SubElement(link, "inertial")
            inertial.extend(origins[:1])
            ElementTree.SubElement(inertial, "mass", value=str(mass))
            moments = {key: str(mass * 1e-4 * (key[1] == key[2])) for row in MOMENTS for key in row}
            ElementTree.SubElement(inertial, "inertia", moments)


def _mass(link: Element) -> float:
    return 0.0 if (mass := link.find("inertial/mass")) is None else float(mass.get("value", 0))


def _mend_inertia(link: Element) -> bool:
    """Principal moments are positive, and none exceeds the other two together."""
    inertia = link.find("inertial/inertia")
    inertia = ElementTree.SubElement(link.findall("inertial")[0], "inertia") if inertia is None else inertia
    moments, axes = np.linalg.eigh([[float(inertia.get(key, 0)) for key in row] for row in MOMENTS])
    if moments[0] > 1e-12 and moments[0] + moments[1] > (1 + 1e-9) * moments[2]:
        return False
    mended = moments.clip(min=1e-6 * _mass(link))
    mended[:2] += max(0, 1.001 * mended[2] - mended[:2].sum()) / 2
    inertia.attrib.update(zip(np.ravel(MOMENTS).tolist(), map(str, (axes * mended @ axes.T).flat), strict=True))
    return moments[0] > 0 and not np.allclose(mended, moments, rtol=0.02, atol=0)


def _drop_repeats(root: Element) -> None:
    """Of a geom's name, and of its material."""
    seen = set()
    for part in (part for link in root.findall("link") for part in link if part.tag in ("visual", "collision")):
        if (name := part.get("name")) in seen:
            part.attrib.pop("name", None)
        seen.add(name)
        for material in part.findall("material")[1:]:
            part.remove(material)
