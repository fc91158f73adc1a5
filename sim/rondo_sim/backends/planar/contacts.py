"""Finding which shapes may meet in a control step, and keeping them apart."""

import warp as wp

from rondo_sim.backends.planar.tables import Body, Contact, Motion, Shape, mat23
from rondo_sim.common.kernels import turned, unturned

SLOP = 3e-4
"""Shapes that press together overlap by this much, in metres, so that MuJoCo's sensors find them in contact."""
RECOVERY, FASTEST_RECOVERY = 0.3, 1.0
"""The share of any deeper overlap that a step undoes, and the most speed that it may take for that."""
SLOWEST_BOUNCE = 0.03


@wp.func
def _nearest(shape: Shape, motion: Motion, point: wp.vec2) -> wp.vec3:
    """The direction out of a shape towards a point, and the distance, which is negative inside it."""
    axis = turned(shape.axis, motion.heading)
    own = unturned(point - motion.position - turned(shape.centre, motion.heading), axis)
    if shape.wall:
        return wp.vec3(axis[0], axis[1], own[0])
    beyond = wp.abs(own) - shape.half
    way, distance = wp.where(beyond[0] > beyond[1], wp.vec2(1.0, 0.0), wp.vec2(0.0, 1.0)), wp.max(beyond)
    if distance > 0.0:
        way = wp.max(beyond, wp.vec2(0.0))
        distance = wp.length(way)
        way /= distance
    way = turned(wp.cw_mul(way, wp.sign(own)), axis)
    return wp.vec3(way[0], way[1], distance - shape.radius)


@wp.func
def _extent(half: wp.vec2, axis: wp.vec2, way: wp.vec2) -> float:
    return wp.dot(half, wp.abs(unturned(way, axis)))


@wp.func
def _on_the_facing_side(
    one: Shape, own: Motion, other: Shape, motion: Motion, point: wp.vec2, nearest: wp.vec3
) -> wp.vec3:
    """As `_nearest`, for a corner of one rectangle against another, by the axis that best separates the two.

    Where their sides are in line, a corner is as near to the side beside it as to the one that it runs into.
    """
    axis, own_axis = turned(other.axis, motion.heading), turned(one.axis, own.heading)
    centre = motion.position + turned(other.centre, motion.heading)
    apart, widest, best = own.position + turned(one.centre, own.heading) - centre, float(-wp.inf), wp.vec2(0.0)
    for index in range(4):
        way = turned(wp.where(index < 2, axis, own_axis), wp.vec2(float(index & 1), float(1 - (index & 1))))
        gap = wp.abs(wp.dot(apart, way)) - _extent(one.half, own_axis, way) - _extent(other.half, axis, way)
        if gap > widest:
            widest = gap
            best = unturned(way, axis) * wp.sign(wp.dot(apart, way))
    side, place = wp.where(wp.abs(best[0]) > wp.abs(best[1]), 0, 1), unturned(point - centre, axis)
    if wp.abs(place[1 - side]) > other.half[1 - side] + SLOP:
        return nearest
    normal = turned(wp.vec2(float(1 - side), float(side)), axis) * wp.sign(best[side])
    return wp.vec3(normal[0], normal[1], wp.dot(point - centre, normal) - other.half[side])


@wp.func
def _corner(shape: Shape, motion: Motion, corner: wp.vec2) -> wp.vec2:
    return motion.position + turned(shape.centre + turned(wp.cw_mul(corner, shape.half), shape.axis), motion.heading)


@wp.func
def _add_corners(
    first: int,
    second: int,
    shapes: wp.array(dtype=Shape),
    motions: wp.array(dtype=Motion),
    margin: float,
    contacts: wp.array(dtype=Contact),
    count: int,
) -> int:
    """Those of the first shape that are near the second. Their friction is mixed as MuJoCo mixes it."""
    one, other = shapes[first], shapes[second]
    for index in range(wp.where(wp.max(one.half) > 0.0, 4, 1)):
        corner = wp.vec2(float(2 * (index & 1) - 1), float((index & 2) - 1))
        if _nearest(other, motions[other.body], _corner(one, motions[one.body], corner))[2] < one.radius + margin:
            friction = wp.max(one.friction, other.friction) * float(one.rough | other.rough)
            restitution = wp.min(one.restitution, other.restitution)
            if one.priority != other.priority:
                leader = wp.where(one.priority > other.priority, one, other)
                friction = leader.friction * float(leader.rough)
                restitution = leader.restitution
            if count < len(contacts):
                contacts[count].shapes = wp.vec2i(first, second)
                contacts[count].bodies = wp.vec2i(one.body, other.body)
                contacts[count].corner = corner
                contacts[count].friction = friction
                contacts[count].restitution = restitution
            count += 1
    return count


@wp.func
def _add_pair(
    first: int,
    second: int,
    shapes: wp.array(dtype=Shape),
    motions: wp.array(dtype=Motion),
    margin: float,
    contacts: wp.array(dtype=Contact),
    count: int,
) -> int:
    one, other = shapes[first], shapes[second]
    meet = (one.contype & other.conaffinity) | (other.contype & one.conaffinity)
    if meet == 0 or one.heights[0] > other.heights[1] or other.heights[0] > one.heights[1]:
        return count
    one_round, other_round = wp.max(one.half) == 0.0, wp.max(other.half) == 0.0 and other.wall == 0
    if one_round or not other_round:
        count = _add_corners(first, second, shapes, motions, margin, contacts, count)
    if not one_round and other.wall == 0:
        count = _add_corners(second, first, shapes, motions, margin, contacts, count)
    return count


@wp.func
def _sort(order: wp.array(dtype=int), keys: wp.array(dtype=float)) -> None:
    """A Shell sort, which is quick on the order that the last step left."""
    gap = int(1)
    while gap < len(order) // 9:
        gap = 3 * gap + 1
    while gap > 0:
        for index in range(gap, len(order)):
            body = order[index]
            place = int(index)
            while place >= gap and keys[order[wp.max(place - gap, 0)]] > keys[body]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = body
        gap = gap // 3


@wp.func
def find_contacts(
    bodies: wp.array(dtype=Body),
    shapes: wp.array(dtype=Shape),
    motions: wp.array(dtype=Motion),
    order: wp.array(dtype=int),
    keys: wp.array(dtype=float),
    margin: float,
    contacts: wp.array(dtype=Contact),
) -> int:
    """All within `margin` of each other, by sweep and prune along x. It counts those that have no room too."""
    for index in range(len(order)):
        keys[index] = motions[index].position[0] - bodies[index].reach
    _sort(order, keys)
    count = int(0)
    fixed = bodies[len(order)].shapes
    for rank in range(len(order)):
        index = order[rank]
        place, reach, own = motions[index].position, bodies[index].reach + margin, bodies[index].shapes
        moves = bodies[index].mobility[0] > 0.0
        if motions[index].present == 0:
            continue
        for later in range(rank + 1, len(order)):
            other = order[later]
            if keys[other] > place[0] + reach:
                break
            apart = reach + bodies[other].reach
            near = wp.length_sq(motions[other].position - place) < apart * apart
            if near and motions[other].present and (moves or bodies[other].mobility[0] > 0.0):
                for first in range(own[0], own[1]):
                    for second in range(bodies[other].shapes[0], bodies[other].shapes[1]):
                        count = _add_pair(first, second, shapes, motions, margin, contacts, count)
        for second in range(fixed[0], wp.where(moves, fixed[1], 0)):
            beside = unturned(place - shapes[second].centre, shapes[second].axis)
            gap = wp.where(shapes[second].wall != 0, beside[0], wp.max(wp.abs(beside) - shapes[second].half))
            if gap < shapes[second].radius + reach:
                for first in range(own[0], own[1]):
                    count = _add_pair(first, second, shapes, motions, margin, contacts, count)
    return count


@wp.func
def _row(motion: Motion, point: wp.vec2, way: wp.vec2) -> wp.vec3:
    """From a body's twist, in its own frame, to the speed of a point of it along a direction."""
    own, arm = unturned(way, motion.heading), point - motion.position
    return wp.vec3(own[0], own[1], arm[0] * way[1] - arm[1] * way[0])


@wp.func
def _mass(rows: mat23, first: wp.vec3, second: wp.vec3) -> float:
    return 1.0 / (wp.dot(rows[0], wp.cw_mul(first, rows[0])) + wp.dot(rows[1], wp.cw_mul(second, rows[1])))


@wp.func
def measured(
    contact: Contact,
    bodies: wp.array(dtype=Body),
    shapes: wp.array(dtype=Shape),
    motions: wp.array(dtype=Motion),
    seconds: float,
) -> Contact:
    """As the bodies now stand. Shapes that are still apart may close the gap within the step, and no more."""
    shape, one, other = shapes[contact.shapes[0]], motions[contact.bodies[0]], motions[contact.bodies[1]]
    corner = _corner(shape, one, contact.corner)
    nearest = _nearest(shapes[contact.shapes[1]], other, corner)
    if wp.max(shape.half) > 0.0 and wp.max(shapes[contact.shapes[1]].half) > 0.0:
        nearest = _on_the_facing_side(shape, one, shapes[contact.shapes[1]], other, corner, nearest)
    normal, tangent, gap = (
        wp.vec2(nearest[0], nearest[1]),
        wp.vec2(-nearest[1], nearest[0]),
        nearest[2] - shape.radius + SLOP,
    )
    point = corner - shape.radius * normal
    first, second = bodies[contact.bodies[0]].mobility, bodies[contact.bodies[1]].mobility
    contact.normals = wp.matrix_from_rows(_row(one, point, normal), _row(other, point, -normal))
    contact.masses = wp.vec2(_mass(contact.normals, first, second), 0.0)
    contact.tangents = mat23(0.0)
    if contact.friction > 0.0:
        contact.tangents = wp.matrix_from_rows(_row(one, point, tangent), _row(other, point, -tangent))
        contact.masses = wp.vec2(contact.masses[0], _mass(contact.tangents, first, second))
    contact.least = wp.where(gap > 0.0, -gap / seconds, wp.min(-RECOVERY * gap / seconds, FASTEST_RECOVERY))
    parting = wp.dot(contact.normals[0], one.twist) + wp.dot(contact.normals[1], other.twist)
    if contact.restitution > 0.0 and parting < wp.min(contact.least, -SLOWEST_BOUNCE):
        contact.least = -contact.restitution * parting
    contact.impulse = wp.vec2(0.0)
    return contact


@wp.func
def separate(
    contacts: wp.array(dtype=Contact), count: int, bodies: wp.array(dtype=Body), motions: wp.array(dtype=Motion)
) -> float:
    """One pass of projected Gauss-Seidel. It marks the bodies that it moves, and returns the largest change."""
    largest = float(0.0)
    for index in range(count):
        own = contacts[index]
        first, second = own.bodies[0], own.bodies[1]
        one, other = motions[first].twist, motions[second].twist
        parting = wp.dot(own.normals[0], one) + wp.dot(own.normals[1], other)
        normal = wp.max(own.impulse[0] + own.masses[0] * (own.least - parting), 0.0)
        if normal > 0.0 or own.impulse[0] > 0.0:
            sliding = wp.dot(own.tangents[0], one) + wp.dot(own.tangents[1], other)
            most = own.friction * normal
            impulse = wp.vec2(normal, wp.clamp(own.impulse[1] - own.masses[1] * sliding, -most, most))
            change = impulse - own.impulse
            contacts[index].impulse = impulse
            for side in range(2):
                body = own.bodies[side]
                push = change[0] * own.normals[side] + change[1] * own.tangents[side]
                motions[body].twist = motions[body].twist + wp.cw_mul(bodies[body].mobility, push)
                motions[body].touched = 1
            largest = wp.max(largest, wp.max(wp.abs(change)) / own.masses[0])
    return largest
