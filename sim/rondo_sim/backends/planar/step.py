"""The kernel: one thread takes one world through all the physics steps of a control step."""

import warp as wp

from rondo_sim.backends.planar.contacts import find_contacts, measured, separate
from rondo_sim.backends.planar.tables import (
    BALL,
    FREE,
    MOCAP,
    SLIDING,
    Body,
    Contact,
    Motion,
    Motor,
    Shape,
    Support,
    Traction,
)
from rondo_sim.backends.planar.wheels import delayed, driven, grip, push
from rondo_sim.common.kernels import turned, unturned

wp.set_module_options({"max_unroll": 3})

TOLERANCE, MOST_PASSES = 3e-4, 30
"""The solver stops once no speed changes by this much, in m/s."""
SURGE = 5.0
"""Contacts are looked for as if all bodies accelerated at this, in m/s². One that is found late is pushed apart."""
LIFTED = 1.0
"""A body this far above its place, in metres, is held there and meets nothing."""


@wp.func
def _floor(slopes: wp.array(dtype=wp.vec3), place: wp.vec2) -> wp.vec3:
    """Its gradient and its height. A slope is a gradient and a height at the origin, and the highest holds."""
    floor = wp.vec3(0.0)
    for index in range(len(slopes)):
        slope = slopes[index]
        height = slope[0] * place[0] + slope[1] * place[1] + slope[2]
        if height > floor[2]:
            floor = wp.vec3(slope[0], slope[1], height)
    return floor


@wp.func
def _own_twist(velocity: wp.vec2, spin: float, heading: wp.vec2) -> wp.vec3:
    own = unturned(velocity, heading)
    return wp.vec3(own[0], own[1], spin)


@wp.func
def _uphill(slopes: wp.array(dtype=wp.vec3), motion: Motion) -> wp.vec3:
    if len(slopes) == 0:
        return wp.vec3(0.0)
    floor = _floor(slopes, motion.position)
    return _own_twist(wp.vec2(floor[0], floor[1]), 0.0, motion.heading)


@wp.func
def _velocity(motion: Motion) -> wp.vec2:
    return turned(wp.vec2(motion.twist[0], motion.twist[1]), motion.heading)


@wp.func
def _load(
    body: Body, qpos: wp.array(dtype=float), qvel: wp.array(dtype=float), slopes: wp.array(dtype=wp.vec3)
) -> Motion:
    place, velocity = wp.vec2(qpos[body.qpos], qpos[body.qpos + 1]), wp.vec2(qvel[body.qvel], qvel[body.qvel + 1])
    half_turn, spin, height = wp.vec2(1.0, 0.0), 0.0, 0.0
    if body.kind == SLIDING:
        angle = qpos[body.qpos + 2] / 2.0
        half_turn = wp.vec2(wp.cos(angle), wp.sin(angle))
        spin = qvel[body.qvel + 2]
        height = qpos[body.qpos + 3]
    else:
        spin = qvel[body.qvel + 5]
        height = qpos[body.qpos + 2] - body.height - _floor(slopes, place)[2]
        if body.kind != BALL:
            half_turn = wp.normalize(wp.vec2(qpos[body.qpos + 3], qpos[body.qpos + 6]))
    heading = turned(half_turn, half_turn)
    twist = _own_twist(velocity, spin, heading) + spin * wp.vec3(-body.centre[1], body.centre[0], 0.0)
    return Motion(place + turned(body.centre, heading), half_turn, heading, twist, 0.0, int(height < LIFTED), 0)


@wp.func
def _store(
    body: Body,
    motion: Motion,
    qpos: wp.array(dtype=float),
    qvel: wp.array(dtype=float),
    slopes: wp.array(dtype=wp.vec3),
) -> None:
    """A ball is never turned, so that the axes of its spin stay the arena's."""
    place, spin = motion.position - turned(body.centre, motion.heading), motion.twist[2]
    velocity = _velocity(motion) - spin * turned(wp.vec2(-body.centre[1], body.centre[0]), motion.heading)
    for axis in range(2):
        qpos[body.qpos + axis] = place[axis]
        qvel[body.qvel + axis] = velocity[axis]
    if body.kind == SLIDING:
        qpos[body.qpos + 2] = qpos[body.qpos + 2] + motion.turned
        qvel[body.qvel + 2] = spin
        return
    qpos[body.qpos + 2] = body.height + _floor(slopes, place)[2]
    qpos[body.qpos + 3] = motion.half_turn[0]
    qpos[body.qpos + 4] = 0.0
    qpos[body.qpos + 5] = 0.0
    qpos[body.qpos + 6] = motion.half_turn[1]
    for axis in range(2, 5):
        qvel[body.qvel + axis] = 0.0
    qvel[body.qvel + 5] = spin


@wp.func
def _slid(
    body: Body,
    motion: Motion,
    motors: wp.array(dtype=Motor),
    sent: wp.array2d(dtype=float),
    newest: int,
    seconds: float,
) -> wp.vec3:
    """The twist of a body whose motors push it along the arena's axes, and turn it."""
    velocity = _velocity(motion)
    speeds = wp.vec3(velocity[0], velocity[1], motion.twist[2])
    for axis in range(3):
        motor = motors[body.motors[0] + axis]
        drive = push(motor, delayed(motor, sent, newest), speeds[axis])
        reach = seconds * body.mobility[axis]
        speeds[axis] = speeds[axis] + reach * drive[0] / (1.0 + reach * drive[1])
    return _own_twist(wp.vec2(speeds[0], speeds[1]), speeds[2], motion.heading)


@wp.func
def _moved(body: Body, motion: Motion, seconds: float) -> Motion:
    velocity, half = _velocity(motion), seconds * motion.twist[2] / 2.0
    motion.position = motion.position + seconds * velocity
    motion.turned = motion.turned + 2.0 * half
    if body.kind != BALL:
        step = wp.vec2(1.0 - half * half / 2.0, half - half * half * half / 6.0)
        half_turn = turned(motion.half_turn, step)
        motion.half_turn = half_turn * (1.5 - wp.length_sq(half_turn) / 2.0)
        motion.heading = turned(motion.half_turn, motion.half_turn)
        motion.twist = _own_twist(velocity, motion.twist[2], motion.heading)
    motion.touched = 0
    return motion


@wp.func
def _margin(bodies: wp.array(dtype=Body), motions: wp.array(dtype=Motion), moving: int, seconds: float) -> float:
    """The most that two shapes can close in on each other in that time."""
    fastest = float(0.0)
    for index in range(moving):
        twist = motions[index].twist
        swing = wp.where(bodies[index].kind == FREE, wp.abs(twist[2]) * bodies[index].swing, 0.0)
        fastest = wp.max(fastest, wp.length(wp.vec2(twist[0], twist[1])) + swing)
    return (2.0 * fastest + SURGE * seconds) * seconds


@wp.kernel
def step(
    first_world: int,
    substeps: int,
    seconds: float,
    gravity: float,
    moving: int,
    all_slopes: wp.array2d(dtype=wp.vec3),
    all_bodies: wp.array2d(dtype=Body),
    all_shapes: wp.array2d(dtype=Shape),
    all_supports: wp.array2d(dtype=Support),
    all_motors: wp.array2d(dtype=Motor),
    all_motions: wp.array2d(dtype=Motion),
    all_tractions: wp.array2d(dtype=Traction),
    all_contacts: wp.array2d(dtype=Contact),
    order: wp.array2d(dtype=int),
    keys: wp.array2d(dtype=float),
    all_sent: wp.array3d(dtype=float),
    ticks: wp.array(dtype=int),
    overflowed: wp.array(dtype=int),
    all_qpos: wp.array2d(dtype=float),
    all_qvel: wp.array2d(dtype=float),
    ctrl: wp.array2d(dtype=float),
    mocap_pos: wp.array3d(dtype=float),
) -> None:
    """The first `moving` bodies have joints. A world that has no room for its contacts is left with a NaN."""
    world = first_world + wp.tid()
    bodies, shapes, supports, motors = all_bodies[world], all_shapes[world], all_supports[world], all_motors[world]
    motions, tractions, contacts = all_motions[world], all_tractions[world], all_contacts[world]
    sent, qpos, qvel, slopes = all_sent[world], all_qpos[world], all_qvel[world], all_slopes[world]

    for index in range(len(bodies)):
        body = bodies[index]
        ahead = wp.vec2(1.0, 0.0)
        motion = Motion(wp.vec2(0.0), ahead, ahead, wp.vec3(0.0), 0.0, 1, 0)
        if index < moving:
            motion = _load(body, qpos, qvel, slopes)
        elif body.kind == MOCAP:
            motion.position = wp.vec2(mocap_pos[world, body.qpos, 0], mocap_pos[world, body.qpos, 1])
        motions[index] = motion
    for index in range(len(supports)):
        support = supports[index]
        speeds = wp.vec3(0.0)
        for column in range(support.columns):
            speeds[column] = qvel[support.qvel + column]
        tractions[index].rim = support.to_rim * speeds

    count = int(0)
    foreseen = int(0)
    for substep in range(substeps):
        if foreseen == 0:  # Look ahead as far as there is room for.
            foreseen = 2 * (substeps - substep)
            count = len(contacts) + 1
            while count > len(contacts) and foreseen > 1:
                foreseen = foreseen // 2
                margin = _margin(bodies, motions, moving, seconds * float(foreseen))
                count = find_contacts(bodies, shapes, motions, order[world], keys[world], margin, contacts)
            if count > len(contacts):
                qpos[0] = wp.nan
                overflowed[0] = 1
                return
        foreseen -= 1
        newest = (ticks[world] + 1) & (sent.shape[1] - 1)
        ticks[world] = newest
        for index in range(sent.shape[0]):
            sent[index, newest] = ctrl[world, index]
        for index in range(moving):
            if motions[index].present and bodies[index].kind == SLIDING:
                motions[index].twist = _slid(bodies[index], motions[index], motors, sent, newest, seconds)
            elif motions[index].present:
                twist = motions[index].twist - seconds * gravity * _uphill(slopes, motions[index])
                motions[index].twist = driven(bodies[index], twist, supports, motors, tractions, sent, newest, seconds)

        for index in range(count):
            contacts[index] = measured(contacts[index], bodies, shapes, motions, seconds)
        for _pass in range(MOST_PASSES):
            if separate(contacts, count, bodies, motions) < TOLERANCE:
                break
            for index in range(moving):
                if motions[index].touched:
                    gripped = grip(bodies[index], motions[index].twist, supports, tractions, seconds)
                    motions[index].twist = wp.vec3(gripped[0], gripped[1], gripped[2])
        for index in range(moving):
            motions[index] = _moved(bodies[index], motions[index], seconds)

    for index in range(moving):
        if motions[index].present:
            _store(bodies[index], motions[index], qpos, qvel, slopes)
    for index in range(len(supports)):
        support = supports[index]
        speeds = tractions[index].rim * support.from_rim
        for column in range(support.columns):
            qvel[support.qvel + column] = speeds[column]
