"""Which way a model faces, and what kind of robot it is."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rondo_core.errors import RondoError
from rondo_core.settings import suggest
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.editing import default_angle, posed
from rondo_sim.run.guessing.draft import Draft, Values, hinges, upright
from rondo_sim.run.guessing.legs import guess_legged
from rondo_sim.run.guessing.rotors import guess_flying, rotor_places
from rondo_sim.run.guessing.skeleton import feet_of
from rondo_sim.run.guessing.wheels import find_wheels, guess_wheeled

SIDES = {"left": "right", "Left": "Right", "LEFT": "RIGHT", "l": "r", "L": "R"}


def guess_robot(path: Path, name: str, hold: Mapping[str, float | None], kind: str | None) -> tuple[Values, list[str]]:
    """A spec's values, and what was guessed. `hold` has patterns of joints' names, each with any angle."""
    file = read_model(path)
    draft = Draft(path, name, file, guesses=list(file.notes))
    try:
        return _guess(draft, hold, kind), draft.guesses
    except (RondoError, ValueError) as error:
        raise RondoError(" ".join(str(error).split()).removeprefix(f"{path.absolute()}: ")) from None


def _guess(draft: Draft, hold: Mapping[str, float | None], kind: str | None) -> Values:
    whole = posed(draft.file.spec)
    if whole.model.nbody < 2:
        raise RondoError("it has no links; name the file that holds the whole robot")
    angles = _matched(whole.model, hold)
    resting = [name for name, angle in angles.items() if angle is None]
    for name, angle in angles.items():
        draft.held[name] = default_angle(whole.model, whole.model.joint(name).id) if angle is None else angle
    draft.turn = Rotation.from_quat(whole.xquat[1], scalar_first=True).inv()
    _face_forwards(draft)
    data = upright(draft.bare())
    if kind in ("differential", "omni") or (not kind and len(find_wheels(data)) > 1):
        return guess_wheeled(draft, data, kind)
    if kind == "drone" or (not kind and len(rotor_places(draft, data)) and data.model.njnt < 10):
        return guess_flying(draft, data)
    if not feet_of(data):
        lost = f"; it also lacks the mesh {draft.file.lost_solids[0]}" if draft.file.lost_solids else ""
        raise RondoError(f"it has no wheels, no rotors, and neither two feet nor four; is z up?{lost}")
    draft.held = {name: angle for name, angle in draft.held.items() if name not in resting}
    return guess_legged(draft, resting)


def _matched(model: mujoco.MjModel, hold: Mapping[str, float | None]) -> dict[str, float | None]:
    joints = [model.joint(at) for at in range(model.njnt) if model.jnt_type[at] != mujoco.mjtJoint.mjJNT_FREE]
    angles = {}
    for pattern, angle in hold.items():
        if not (matches := [each for each in joints if each.name and fnmatchcase(each.name, pattern)]):
            raise RondoError(f"--hold: it has no joint '{pattern}'; {suggest(pattern, [each.name for each in joints])}")
        for joint in matches:
            if angle is not None and joint.limited and not joint.range[0] <= angle <= joint.range[1]:
                raise RondoError(f"--hold: '{joint.name}' ranges from {joint.range[0]:g} to {joint.range[1]:g}")
            angles[joint.name] = angle
    return angles


def _face_forwards(draft: Draft) -> None:
    """Models from CAD often face along y. The names of their joints tell left from right, or else their axles do."""
    data = upright(draft.bare())
    places = {data.model.joint(joint).name: data.xanchor[joint] for joint in hinges(data.model)}
    across = np.zeros(3)
    for name, place in places.items():
        for side in re.finditer("|".join(SIDES), name):
            across += place - places.get(name[: side.start()] + SIDES[side[0]] + name[side.end() :], place)
    if (wheels := find_wheels(data)) and not across.any() and all(abs(wheel.axle[0]) > 0.95 for wheel in wheels):
        across = wheels[0].axle
    if abs(across[0]) > 3 * abs(across[1]):
        draft.turn = draft.turn * Rotation.from_euler("z", -np.sign(across[0]) * np.pi / 2)
    if draft.base:
        draft.guesses.append(
            "its first link does not face +x with z up, so `base` turns it; mount its sensors to match"
        )
