"""From MJCF to USD, with what the converter leaves out."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import usdex.core
from mujoco_usd_converter import Converter
from pxr import Sdf, Usd, UsdPhysics

from . import Refusal


@dataclass(frozen=True)
class Converted:
    file: Path
    bodies: dict[int, str]
    """The path of each body's prim below the file's root, by its index in the MuJoCo model."""
    geoms: dict[int, str]
    """Only those that collide."""
    joints: dict[int, str]
    """All but the free ones."""


def convert(mjcf: str, model: mujoco.MjModel, folder: Path) -> Converted:
    usdex.core.activateDiagnosticsDelegate()
    usdex.core.setDiagnosticsLevel(usdex.core.DiagnosticsLevel.eError)
    _anchored(mjcf, model).write(folder / "scene.xml")
    file = Path(Converter(scene=False).convert(str(folder / "scene.xml"), str(folder / "usd")).path)
    stage = Usd.Stage.Open(str(file))

    def prims(kind: str, indices: np.ndarray, schema: type) -> dict[int, Usd.Prim]:
        # A name that USD does not allow is kept as the display name.
        found = {
            prim.GetDisplayName() or prim.GetName(): prim
            for prim in stage.Traverse()
            if prim.IsA(schema) or prim.HasAPI(schema)
        }
        names = {int(index): getattr(model, kind)(index).name for index in indices}
        if lost := [name for name in names.values() if name not in found]:
            raise Refusal(f"cannot convert the {kind} '{lost[0]}' to USD; give it a simpler type")
        return {index: found[name] for index, name in names.items()}

    bodies = prims("body", np.arange(1, model.nbody), UsdPhysics.RigidBodyAPI)
    geoms = prims("geom", np.flatnonzero(model.geom_contype | model.geom_conaffinity), UsdPhysics.CollisionAPI)
    joints = prims("joint", np.flatnonzero(model.jnt_type != mujoco.mjtJoint.mjJNT_FREE), UsdPhysics.Joint)
    for index, prim in geoms.items():
        for name in ("contype", "conaffinity"):
            prim.CreateAttribute(f"mjc:{name}", Sdf.ValueTypeNames.Int).Set(int(getattr(model.geom(index), name)[0]))
    stage.Save()
    root = stage.GetDefaultPrim().GetPath()
    paths = (
        {index: str(prim.GetPath().MakeRelativePath(root)) for index, prim in kind.items()}
        for kind in (bodies, geoms, joints)
    )
    return Converted(file, *paths)


def is_free(model: mujoco.MjModel, body: int) -> bool:
    return bool(model.body_jntnum[body] and model.jnt_type[model.body_jntadr[body]] == mujoco.mjtJoint.mjJNT_FREE)


def _anchored(mjcf: str, model: mujoco.MjModel) -> ElementTree.ElementTree:
    """Hang obstacles and planar robots from a fixed link each. USD takes no lone body for an articulation."""
    root = ElementTree.fromstring(mjcf)
    for actuators in root.findall("actuator"):  # Isaac Lab applies a rotor's thrust as a wrench.
        actuators[:] = [each for each in actuators if "site" not in each.attrib]
    for parent in list(root.iter()):
        for element in parent.findall("body"):
            body = model.body(element.get("name"))
            if body.parentid == 0 and not is_free(model, body.id):
                parent.remove(element)
                element.attrib.pop("mocap", None)
                anchor = ElementTree.SubElement(parent, "body", name=f"anchor_{body.id}")
                ElementTree.SubElement(anchor, "inertial", pos="0 0 0", mass="1", diaginertia="1 1 1")
                anchor.append(element)
    return ElementTree.ElementTree(root)
