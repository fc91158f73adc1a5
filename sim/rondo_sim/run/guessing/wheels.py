"""The spec of a robot on wheels: two, skid steer, or omni."""

import re
from dataclasses import dataclass

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_sim.robots.models.editing import default_angle
from rondo_sim.robots.models.servos import effort, motor_of
from rondo_sim.robots.models.shapes import surface
from rondo_sim.robots.models.solids import shape_of
from rondo_sim.robots.models.wheels import UP
from rondo_sim.run.guessing.draft import GRAVITY, Draft, Values, chain, figure, hinges, listed, reach, rounded, upright

USUAL_SPEED, TOP_SPEED = 2.0, 6.0
"""In the robot's radii a second: where the model gives none, and the most that is believed."""
FASTEST, FASTEST_TURN = 2.0, 3.0
"""In m/s and rad/s."""
STRONGEST = 100.0
"""A limit of torque that is this many times what the tyre can grip is a placeholder."""
OMNI_WORDS = re.compile(r"mecanum|omni|swedish|planar_move", re.IGNORECASE)


@dataclass(frozen=True)
class Wheel:
    joint: int
    name: str
    centre: np.ndarray
    axle: np.ndarray
    radius: float
    above: list[int]
    """The joints between it and the trunk."""


def find_wheels(data: mujoco.MjData) -> list[Wheel]:
    """Round links that turn without end about a level axis, and that reach the floor."""
    model, wheels = data.model, list[Wheel]()
    for joint in hinges(model):
        body, axle = model.jnt_bodyid[joint], data.xaxis[joint].copy()
        above = [each for each in chain(model, body) if each != joint]
        bounded = model.jnt_limited[joint] and np.ptp(model.jnt_range[joint]) < 4 * np.pi
        if bounded or abs(axle[2]) > 0.3 or {*above} & {wheel.joint for wheel in wheels}:
            continue
        parts = [each for each in range(body, model.nbody) if joint in chain(model, each)]
        if not (clouds := [surface(model, data, geom) for part in parts for geom in shape_of(model, part, True)]):
            continue
        centre = data.xanchor[joint] + axle * (axle @ (data.xipos[body] - data.xanchor[joint]))
        ways = np.array([UP, np.cross(axle, UP)])
        spans = ((np.vstack(clouds) - centre) @ np.vstack([ways, -ways]).T).max(0)
        if spans.min() > 0.85 * spans.max():
            wheels.append(Wheel(joint, model.joint(joint).name, centre, axle, float(spans.max()), above))
    bottoms = [surface(model, data, geom)[:, 2].min() for geom in range(model.ngeom)]
    floor = min(bottoms, default=0.0)
    return [wheel for wheel in wheels if wheel.centre[2] - 1.5 * wheel.radius < floor]


def guess_wheeled(draft: Draft, data: mujoco.MjData, kind: str | None) -> Values:
    model, wheels = data.model, _driven(data)
    draft.require_solids()
    rollers = _rollers(draft, data, wheels, kind)
    names = [wheel.name for wheel in wheels]
    joints = [model.joint(joint) for joint in range(1, model.njnt)]
    others = {each.name: default_angle(model, each.id) for each in joints if each.name and each.name not in names}
    if others:
        draft.held |= others
        draft.guesses.append(f"{listed([*others])} are held still; casters slide freely")
    middle = np.mean([wheel.centre for wheel in wheels], 0) * [1, 1, 0]
    if np.linalg.norm(middle) > 0.02 * reach(data):
        draft.move_origin(middle)
        draft.guesses.append("its origin is moved to the middle of its wheels; track the real one there")
    radius, wheel_radius = reach(upright(draft.bare())), float(np.mean([wheel.radius for wheel in wheels]))
    speed, torque = _top_speed(draft, model, wheels, radius), _torque(draft, model, wheels)
    motors = {"wheel_radius": rounded(wheel_radius, 4), "wheel_torque": torque}
    if rollers:
        drive = {"kind": "omni", "max_speed": figure(speed * np.cos(rollers).min()), **motors}
        each = [{"joint": name, "rollers": rounded(angle, 4)} for name, angle in zip(names, rollers, strict=True)]
        return draft.values(drive | {"wheels": each}, radius=radius)
    return _differential(draft, wheels, radius, motors, speed)


def _driven(data: mujoco.MjData) -> list[Wheel]:
    """The largest wheels that do not swivel, from the front."""
    model, wheels = data.model, find_wheels(data)
    largest, plain = max((wheel.radius for wheel in wheels), default=0.0), []
    for wheel in wheels:
        turning = [joint for joint in wheel.above if joint in hinges(model)]
        swivels = [joint for joint in turning if abs(data.xaxis[joint, 2]) > 0.9]
        if swivels and wheel.radius > 0.8 * largest:
            name = model.joint(swivels[0]).name
            mend = "write a spec of the kind `car` or `holonomic`, with a Vehicle of your own; see docs/extending.md"
            raise RondoError(f"'{name}' steers a wheel, which Rondo does not drive by itself; {mend}")
        if len(turning) - len(swivels) > 1 and len(wheels) <= 4:
            mend = "hold its wheels with --hold to walk, or its legs to drive"
            raise RondoError(f"the wheel '{wheel.name}' is at the end of a leg; {mend}")
        plain += [wheel] if not swivels and wheel.radius > 0.9 * largest else []
    if len(plain) < 2:
        raise RondoError("it has fewer than two wheels; each must be round, and turn without end about a level axis")
    return sorted(plain, key=lambda wheel: (-round(wheel.centre[0], 3), -wheel.centre[1]))


def _rollers(draft: Draft, data: mujoco.MjData, wheels: list[Wheel], kind: str | None) -> list[float]:
    """The angle of each wheel's, or none for plain wheels."""
    if kind == "differential" or (len(wheels) < 3 and not kind):
        return []
    modelled = [angle for wheel in wheels if (angle := _modelled_roller(data, wheel)) is not None]
    if len(modelled) == len(wheels):
        draft.guesses.append("it has omni wheels, with the rollers that its model shows")
        return modelled
    if any(abs(wheel.axle @ wheels[0].axle) < 0.95 for wheel in wheels):
        draft.guesses.append("it has omni wheels, since their axles are not parallel")
        return [0.0] * len(wheels)
    if not (kind or OMNI_WORDS.search(f"{draft.path.name} {draft.file.words}")):
        return []
    if len(wheels) != 4:
        raise RondoError(
            f"its {len(wheels)} wheels are parallel, and only four can be mecanum; give --drive differential"
        )
    draft.guesses.append("it has mecanum wheels in the usual pattern; if they are plain, give --drive differential")
    offsets = [wheel.centre - np.mean([each.centre for each in wheels], 0) for wheel in wheels]
    return [-np.sign(x * y) * np.pi / 4 for x, y, _ in offsets]


def _modelled_roller(data: mujoco.MjData, wheel: Wheel) -> float | None:
    for joint in (each for each in hinges(data.model) if each != wheel.joint):
        if wheel.joint in chain(data.model, data.model.jnt_bodyid[joint]):
            tangent = np.cross(data.xanchor[joint] - wheel.centre, wheel.axle)  # At the bottom, the way that it rolls.
            along = data.xaxis[joint] @ tangent / np.linalg.norm(tangent)
            return float(np.arctan(data.xaxis[joint] @ wheel.axle / along)) if abs(along) > 0.3 else None
    return None


def _top_speed(draft: Draft, model: mujoco.MjModel, wheels: list[Wheel], radius: float) -> float:
    known = [
        draft.file.top_speeds[wheel.name] * wheel.radius for wheel in wheels if wheel.name in draft.file.top_speeds
    ]
    for wheel in wheels:
        motor = motor_of(model, wheel.name)
        if motor is not None and model.actuator_biastype[motor] and model.actuator_ctrllimited[motor]:
            known.append(abs(model.actuator_ctrlrange[motor] / model.actuator_gear[motor, 0]).min() * wheel.radius)
    speed = figure(min(min(known, default=USUAL_SPEED * radius), TOP_SPEED * radius, FASTEST))
    if not known or speed < 0.99 * min(known):
        draft.guesses.append(f"max_speed, {speed:g} m/s, is a guess from its size; set the real robot's")
    return speed


def _torque(draft: Draft, model: mujoco.MjModel, wheels: list[Wheel]) -> float:
    grip = GRAVITY * model.body_mass.sum() * wheels[0].radius / len(wheels)
    if (torque := min(effort(model, wheel.name) for wheel in wheels)) < STRONGEST * grip:
        return figure(torque)
    torque = figure(grip + model.dof_frictionloss[model.jnt_dofadr[wheels[0].joint]])
    draft.guesses.append(f"wheel_torque, {torque:g} Nm, is what its tyres can grip, since the model gives no limit")
    return torque


def _differential(draft: Draft, wheels: list[Wheel], radius: float, motors: Values, speed: float) -> Values:
    middle = np.mean([wheel.centre[1] for wheel in wheels])
    left, right = ([wheel for wheel in wheels if side * (wheel.centre[1] - middle) > 0] for side in (1, -1))
    if len(left) != len(right) or any(abs(wheel.axle[1]) < 0.95 for wheel in wheels):
        raise RondoError("its wheels are not in pairs that roll along x; name with --hold any that are not driven")
    first, *others = ([one.name, other.name] for one, other in zip(left, right, strict=True))
    drive: Values = {"kind": "differential", "left_joint": first[0], "right_joint": first[1]}
    drive |= ({"other_axles": others} if others else {}) | motors
    track = separation = left[0].centre[1] - right[0].centre[1]
    if others:
        # The turn rate at which tyres that grip alike in every direction lose least to sliding.
        separation += 4 * np.var([wheel.centre[0] for wheel in wheels]) / track
        message = f"it is skid steered, and should turn as if its track of {track:.3g} m were {separation:.3g}"
        draft.guesses.append(f"{message}; for mecanum wheels, give --drive omni")
    limits = {"max_speed": speed, "max_turn_rate": figure(min(2 * speed / separation, FASTEST_TURN))}
    return draft.values(drive | {"wheel_separation": rounded(separation, 4)} | limits, radius=radius)
