"""A scene as MJCF that Isaac Lab's older MuJoCo reads, with a name for everything."""

from xml.etree import ElementTree

import mujoco

from rondo_core.errors import RondoError

LEFT_OUT = ("input", "nsample", "interp", "delay")
"""Of an actuator. The first only labels its control, and `delay.Delay` stands for the rest."""


def portable(spec: mujoco.MjSpec) -> tuple[str, dict[str, list[str]]]:
    """The text, and the names of each kind of element in the model's order."""
    if any(joint.type == mujoco.mjtJoint.mjJNT_BALL for joint in spec.joints):
        raise RondoError("the isaac backend cannot drive ball joints, which omni wheels are; use --backend warp")
    spec = spec.copy()
    kinds = {"body": spec.bodies, "geom": spec.geoms, "joint": spec.joints, "actuator": spec.actuators}
    for kind, elements in kinds.items():
        for index, element in enumerate(elements):
            element.name = element.name or f"unnamed_{kind}_{index}"
    spec.modelname = "scene"
    spec.compile()
    root = ElementTree.fromstring(spec.to_xml())
    for actuator in root.iter("general"):
        actuator.attrib = {key: value for key, value in actuator.items() if key not in LEFT_OUT}
    names = {
        kind: [each.name for each in sorted(elements, key=lambda each: each.id)] for kind, elements in kinds.items()
    }
    return ElementTree.tostring(root, "unicode"), names
