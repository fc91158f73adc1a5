"""The spec of a biped or a quadruped. Its speeds scale with the height of its hips, as a pendulum's would."""

from collections.abc import Collection

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_sim.robots.models.editing import default_angle
from rondo_sim.robots.models.servos import effort, motor_of, pd_gains, stiffness
from rondo_sim.robots.models.solids import fit_solids
from rondo_sim.run.guessing.draft import GRAVITY, Draft, Values, chain, figure, hinges, listed, rounded, upright
from rondo_sim.run.guessing.gains import tune
from rondo_sim.run.guessing.skeleton import Skeleton, feet_of, find_skeleton, fingers
from rondo_sim.run.guessing.stance import Angles, Leg, bend_legs, hang_arms, knee_directions

BENDS = {2: (0.6, 1.8), 4: (1.55, 2.45)}
"""By the number of feet: of the knees in the stance and in the crouch, in radians."""
TRIMS = (0.0, 0.015, -0.015, 0.03)
"""How far the centre of mass may be put ahead of the feet's middle, over a leg's length, to make up for sag."""
FROUDE = {2: 0.47, 4: 0.75}
"""The top speed over √(gL), where L is the hips' height."""
TURN, CADENCE, PUSH = 0.45, 0.35, 0.13
"""The first two over √(g/L), and the last over √(gL)."""
STRONGEST, USUAL_EFFORT = 5.0, 0.6
"""Over weight times L: a limit of torque that is a placeholder, and the one that is then given."""
WIDEST = 2.6
"""A joint with no range is kept within this of zero, in radians."""
POSES = ("home", "stand", "standing", "knees_bent")


def guess_legged(draft: Draft, resting: Collection[str]) -> Values:
    """The joints that are `resting` are held too, but in the stance."""
    _centre(draft)
    _hold_extras(draft, resting)
    data = upright(spec := draft.bare())
    model, skeleton = data.model, find_skeleton(data)
    legs = [Leg(data, skeleton, joints) for joints in skeleton.legs]
    stances, crouch = _poses(spec, data, skeleton, legs, _own_pose(draft))
    skeleton.write(data, stances[0])
    hips = np.mean([data.xanchor[leg.hip] for leg in legs], 0) * [1, 0, 1]
    length, origin = hips[2] - legs[0].floor, np.zeros(3)
    if -legs[0].floor < 0.5 * length or abs(hips[0]) > 0.5 * length:
        draft.move_origin(origin := hips)
        draft.guesses.append("its origin is moved to between its hips; track the real one there")
    shoulders = max([0.2 * length, *(data.xanchor[arm[0], 2] - origin[2] for arm in skeleton.arms)])

    driven, weight = _rest(draft, model, skeleton, stances[0], resting), GRAVITY * model.body_mass.sum()
    joints = [_joint(model, skeleton, legs, each, stances[0], crouch) for each in driven]
    joints = [joint | _servo(model, joint["name"], weight, length) for joint in joints]
    drive = _pace(draft, model, skeleton, length) | {
        "height": origin[2] - legs[0].floor,
        "shoulders": figure(shoulders),
    }
    drive["feet"] = [model.body(foot).name for foot in skeleton.feet]
    drive |= {"simple_solids": True, "joint_velocities": True, "joints": joints}
    values = draft.values(drive, radius=figure(length / 2), control_rate=50, substeps=2)
    _note(draft, model, skeleton, joints, length)
    guessed = [not stiffness(model, joint["name"]) for joint in joints]
    _tune(draft, values, [[rounded(stance[joint]) for joint in driven] for stance in stances], guessed, length)
    return values | {"defaults": _defaults(model.body_mass.sum(), length)}


def _poses(
    spec: mujoco.MjSpec, data: mujoco.MjData, skeleton: Skeleton, legs: list[Leg], keyed: dict[str, float]
) -> tuple[list[Angles], Angles]:
    """A stance for each of `TRIMS`, and the crouch. The model gets simple solids."""
    knees, biped = knee_directions(data, skeleton, legs, keyed), len(legs) == 1
    standing, crouching = ({knee: way * bend for knee, way in knees.items()} for bend in BENDS[len(skeleton.feet)])
    pose = {joint: _resting_angle(data.model, skeleton, joint) for joint in skeleton.twins}
    pose |= bend_legs(data, skeleton, legs, standing)
    if biped:
        fit_solids(spec, data, skeleton.feet, sheltered=0.0)
        skeleton.write(solid := upright(spec), pose)
        pose |= hang_arms(solid, skeleton, legs[0].length)
    skeleton.write(data, pose)
    stances = [pose | bend_legs(data, skeleton, legs, standing, trim * legs[0].length) for trim in TRIMS]
    crouch = pose | bend_legs(data, skeleton, legs, crouching, may_lean=biped)
    data.qpos[3:7] = 1, 0, 0, 0
    return stances, crouch


def _centre(draft: Draft) -> None:
    """Put its origin in the plane of its mirror."""
    data = upright(draft.bare())
    feet = data.xpos[feet_of(data)]
    if abs(aside := feet[:, 1].mean()) > 0.05 * np.ptp(feet[:, 1]):
        draft.move_origin(np.array([0, aside, 0]))
        draft.guesses.append("its origin is moved to between its left and its right; track the real one there")


def _resting_angle(model: mujoco.MjModel, skeleton: Skeleton, joint: int) -> float:
    """Its default, and far enough inside its range that no rounding takes it outside."""
    low, high = skeleton.ends(model, joint)
    return float(np.clip(default_angle(model, joint), low + 1e-3, high - 1e-3))


def _hold_extras(draft: Draft, resting: Collection[str]) -> None:
    """Fingers, joints that only follow, and any other that cannot be driven."""
    data = upright(draft.bare())
    model = data.model
    if np.isin(model.eq_type, [mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD]).any():
        raise RondoError("its links form closed loops, which Rondo does not drive; use its vendor's serial model")
    bearing = {joint for foot in feet_of(data) for joint in chain(model, foot)}
    powered = any(motor_of(model, model.joint(joint).name) is not None for joint in hinges(model))
    turning, extras = {*hinges(model)} - {*fingers(data)}, {}
    for joint in (model.joint(index) for index in range(1, model.njnt) if model.joint(index).name):
        passive = joint.name in draft.file.mimics or (powered and motor_of(model, joint.name) is None)
        stuck = joint.limited and np.ptp(joint.range) < 1e-3
        if passive or stuck or joint.id not in turning or (joint.name in resting and joint.id in bearing):
            extras[joint.name] = default_angle(model, joint.id)
    # A twin of one of those, or a limb on one side alone, has no mirror image.
    twins = find_skeleton(data).twins
    for left, right in ((model.joint(a), model.joint(b)) for a, b in twins.items() if b is not None):
        if left.name in extras or right.name in extras:
            extras |= {each.name: default_angle(model, each.id) for each in (left, right)}
    for joint in {*hinges(model)} - {*twins, *twins.values()}:
        extras[model.joint(joint).name] = default_angle(model, joint)
    draft.held |= extras
    if unasked := [name for name in extras if name not in resting]:
        draft.guesses.append(f"{listed(unasked)} are held still, as fingers, or for want of a motor or a twin")


def _own_pose(draft: Draft) -> dict[str, float]:
    """The angles of the model's keyframe for standing."""
    model = draft.file.spec.compile()
    keys = [key for key in range(model.nkey) if model.key(key).name.lower() in POSES]
    return {
        model.joint(at).name: model.key_qpos[key, model.jnt_qposadr[at]] for key in keys[:1] for at in hinges(model)
    }


def _rest(
    draft: Draft, model: mujoco.MjModel, skeleton: Skeleton, stance: Angles, resting: Collection[str]
) -> list[int]:
    """Hold those joints and their twins in the stance. Returns the others."""
    driven = []
    for joint, twin in skeleton.twins.items():
        pair = {model.joint(joint).name: stance[joint]}
        pair |= {} if twin is None else {model.joint(twin).name: skeleton.signs[joint] * stance[joint]}
        if pair.keys() & {*resting}:
            draft.held |= pair
        else:
            driven.append(joint)
    return driven


def _joint(
    model: mujoco.MjModel, skeleton: Skeleton, legs: list[Leg], joint: int, stance: Angles, crouch: Angles
) -> Values:
    twin, ends = skeleton.twins[joint], skeleton.ends(model, joint)
    values: Values = {"name": model.joint(joint).name, "twin": twin and model.joint(twin).name}
    values["sign"] = skeleton.signs[joint]
    values["freedom"] = max(1 if joint in leg.pitches else 0.6 * (joint in leg.joints) for leg in legs)
    values |= {"stance": rounded(stance[joint]), "crouch": rounded(crouch[joint])}
    if not np.isfinite(ends).all():
        values["within"] = [-WIDEST, WIDEST]
    elif not (model.jnt_limited[joint] and np.allclose(ends, model.jnt_range[joint], atol=1e-3)):
        values["within"] = rounded(ends, 4)
    return values


def _servo(model: mujoco.MjModel, name: str, weight: float, length: float) -> Values:
    known = (torque := effort(model, name)) < STRONGEST * weight * length
    torque = torque if known else figure(USUAL_EFFORT * weight * length)
    gain, damping = pd_gains(torque, weight, length)
    if own := stiffness(model, name):
        motor = motor_of(model, name)
        gain, damping = own, abs(model.actuator_biasprm[motor, 2]) * model.actuator_gear[motor, 0] ** 2
    return {"gain": figure(gain), "damping": figure(damping)} | ({} if known else {"effort": torque})


def _pace(draft: Draft, model: mujoco.MjModel, skeleton: Skeleton, length: float) -> Values:
    speed, rate = FROUDE[len(skeleton.feet)] * np.sqrt(GRAVITY * length), np.sqrt(GRAVITY / length)
    names = [model.joint(joint).name for leg in skeleton.legs for joint in leg]
    fastest = max((draft.file.top_speeds.get(name, 0) for name in names), default=0) or 4 * rate
    twist = {"max_speed": speed, "max_side_speed": speed / 3, "max_turn_rate": TURN * rate}
    limits = twist | {"max_joint_speed": np.clip(fastest, 2 * rate, 6 * rate)}
    return (
        {"kind": "legs"}
        | {key: figure(each) for key, each in limits.items()}
        | {"cadence": [figure(CADENCE * rate)] * 2}
    )


def _tune(draft: Draft, values: Values, stances: list[list[float]], guessed: list[bool], length: float) -> None:
    """Choose among the stances, and set its gains, its time step and its size."""
    joints, robot = values["drive"]["joints"], draft.robot(values)
    counts, first = [1 + bool(joint["twin"]) for joint in joints], [joint["gain"] for joint in joints]
    signs = np.concatenate([[1, joint["sign"]][:count] for joint, count in zip(joints, counts, strict=True)])
    tuning = tune(robot, np.repeat(stances, counts, axis=1) * signs, np.repeat(guessed, counts), length)
    for joint, at in zip(joints, np.cumsum(counts) - counts, strict=True):
        joint["stance"], joint["gain"], joint["damping"] = (float(each[at]) for each in (tuning.stance, *tuning.gains))
        for key in [key for key, value in joint.items() if not value]:
            del joint[key]
    values["radius"], values["substeps"], values["drive"]["height"] = tuning.radius, tuning.substeps, tuning.height
    if any(guessed):
        draft.guesses.append("the gains follow from its motors' limits and its weight; its driver must use the same")
    if not all(guessed):
        draft.guesses.append("its model has servos, whose gains are taken; check that they are the real robot's")
    if raised := [joint["name"] for joint, gain in zip(joints, first, strict=True) if joint["gain"] > gain]:
        draft.guesses.append(f"{listed(raised)} are made stiffer than that, so that it stands by itself")
    if not tuning.stands:
        draft.guesses.append("under those gains it needs a policy to keep its balance")


def _note(draft: Draft, model: mujoco.MjModel, skeleton: Skeleton, joints: list[Values], length: float) -> None:
    feet, twins = [model.body(foot).name for foot in skeleton.feet], sum(bool(joint["twin"]) for joint in joints)
    draft.guesses += [
        f"it stands on {listed(feet)}, and {twins} of its joints have a mirror image",
        f"its stance has bent knees, and its hips {length:.3g} m up; its speeds and cadence follow from that height",
        "its solids are a few capsules and boxes, fitted to its model; see them with `rondo check`",
        "its driver is taken to publish joint velocities",
    ]
    if draft.file.lost_solids:
        draft.guesses.append("links whose collision mesh is missing are shaped after their inertia; check its feet")
    if names := [joint["name"] for joint in joints if "effort" in joint]:
        draft.guesses.append(f"{listed(names)} have no believable limit of torque; set each one's real `effort`")
    if names := [joint["name"] for joint in joints if joint.get("within") == [-WIDEST, WIDEST]]:
        draft.guesses.append(f"{listed(names)} have no range; set each one's real `within`")


def _defaults(mass: float, length: float) -> Values:
    bodies = {"mass": [0.9, 1.1], "friction": [0.5, 1.1], "motor_strength": [0.9, 1.1], "command_delay": [0, 0.02]}
    pushes = {"push_interval": 3, "push_speed": figure(PUSH * np.sqrt(GRAVITY * length))}
    randomisation = bodies | pushes | {"joint_offset": 0.02, "payload": figure(mass / 10)}
    return {"randomisation": randomisation, "sensors": {"imu_lag": 0.005, "accelerometer_range": 78}}
