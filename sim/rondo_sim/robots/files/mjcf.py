"""Taking a robot out of the scene that its MJCF has around it."""

from pathlib import Path

import mujoco

from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT

SIZES = ("memory", "njmax", "nconmax", "nstack", "nkey", "nuser")
"""How the names of a model's sizes begin."""


def leave_scene(spec: mujoco.MjSpec) -> None:
    """Take away its floor and other bodies, its lights and sensors, and its settings for the solver."""
    roots = spec.worldbody.bodies
    joints = [len(root.find_all("joint")) for root in roots]
    # Beside fixtures there may be a ball, or stand-ins for motors that this version of the robot lacks.
    fixtures = [root for root, count in zip(roots, joints, strict=True) if 2 * count < max(joints)]
    own = {geom.name: geom for root in roots if root not in fixtures for geom in root.find_all("geom") if geom.name}
    for pair in spec.pairs:
        if len(geoms := [own[name] for name in (pair.geomname1, pair.geomname2) if name in own]) < 2:
            for geom in geoms:
                _meet_floor(geom, pair)
            spec.delete(pair)
    for part in (*spec.sensors, *spec.lights, *spec.worldbody.geoms, *spec.hfields, *fixtures):
        spec.delete(part)
    _drop_textures(spec)
    usual = mujoco.MjSpec()
    spec.option, spec.visual = usual.option, usual.visual
    for size in (name for name in dir(usual) if name.startswith(SIZES)):
        setattr(spec, size, getattr(usual, size))


def _drop_textures(spec: mujoco.MjSpec) -> None:
    """Those that no geom shows, and those whose file is missing."""
    worn = {geom.material for geom in spec.geoms}
    shown = {name for material in spec.materials if material.name in worn for name in material.textures}
    for texture in spec.textures:
        missing = texture.file and not Path(spec.modelfiledir, spec.texturedir, texture.file).is_file()
        if missing or texture.name not in shown:
            spec.delete(texture)
    kept = {texture.name for texture in spec.textures}
    for material in spec.materials:
        material.textures = [name if name in kept else "" for name in material.textures]


def _meet_floor(geom: mujoco.MjsGeom, pair: mujoco.MjsPair) -> None:
    """A pair with a geom that is not the robot's is one with the floor, which may be in another file."""
    if not geom.contype & FLOOR_BIT:
        geom.contype |= FLOOR_BIT | STANDING_BIT
    geom.condim, geom.friction[0] = pair.condim, pair.friction[0]
