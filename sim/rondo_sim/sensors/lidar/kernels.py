"""A lidar's sweep over outlines, and the nearest return in each sector. A thread is one robot of one world."""

import math

import warp as wp

from rondo_sim.common.kernels import turned, unturned
from rondo_sim.common.walls import towards_wall

TURN = 2 * math.pi
FAR = 1e9
SECTOR_BITS = 12
BEAMS, TICK, FIRST_ANGLE, TAKEN = 0, 1, 2, 3
"""A revolution's columns: its beams, the seconds between two, the first's angle, and how many are taken."""


@wp.struct
class Unit:
    """One robot's lidar, as `LidarModel` has it. A robot with none has no beams."""

    beams: int
    timed: int
    level: int
    rate: float
    wander: float
    mount: wp.vec2
    yaw: float
    limits: wp.vec2
    noise: wp.vec2
    dropout: float


@wp.struct
class Motion:
    """Of a frame in the plane, through one step."""

    start: wp.vec2
    way: wp.vec2
    yaw: float
    turn: float


@wp.func
def direction(angle: float) -> wp.vec2:
    return wp.vec2(wp.cos(angle), wp.sin(angle))


@wp.func
def angle_of(x: float, y: float) -> float:
    """From 0 to a turn, within 2e-6. The library's `atan2` takes several times as long."""
    ratio = (wp.abs(y) - wp.abs(x)) / (wp.abs(y) + wp.abs(x) + 1e-30)  # The tangent of the angle from a diagonal.
    square = ratio * ratio
    tail = -0.11642643 + square * (0.05264729 + square * -0.01171911)
    angle = TURN / 8.0 + ratio * (0.99997722 + square * (-0.33262283 + square * (0.19354036 + square * tail)))
    return TURN / 2.0 + wp.sign(y) * (wp.sign(x) * (angle - TURN / 4.0) - TURN / 4.0)


@wp.func
def cross(a: wp.vec2, b: wp.vec2) -> float:
    return a[0] * b[1] - a[1] * b[0]


@wp.func
def motion_between(before: wp.vec4, after: wp.vec4) -> Motion:
    """Each pose is x, y and the heading as a unit vector."""
    motion, heading = Motion(), wp.vec2(before[2], before[3])
    motion.start = wp.vec2(before[0], before[1])
    motion.way = wp.vec2(after[0], after[1]) - motion.start
    change = unturned(wp.vec2(after[2], after[3]), heading)
    motion.yaw = wp.atan2(heading[1], heading[0])
    motion.turn = wp.atan2(change[1], change[0])
    return motion


@wp.func
def origin_of(motion: Motion, mount: wp.vec2, share: float) -> wp.vec2:
    return motion.start + share * motion.way + turned(mount, direction(motion.yaw + share * motion.turn))


@wp.func
def draw(row: wp.array(dtype=float), span: wp.vec2i, fan: wp.vec2, circle: bool, a: wp.vec2, b: wp.vec2) -> None:
    """Shorten those of the beams in `span` that meet an outline. `fan` is the first's angle, and the step clockwise.

    From the lidar, the outline is a segment from `a` to `b`, or a circle about `a` with the radius `b[0]`.
    """
    edge, left = b - a, wp.where(cross(a, b) > 0.0, b, a)
    leftmost, width = angle_of(left[0], left[1]), angle_of(wp.dot(a, b), wp.abs(cross(a, b)))
    if circle:
        width = 2.0 * angle_of(wp.sqrt(wp.max(wp.length_sq(a) - b[0] * b[0], 0.0)), b[0])
        leftmost = angle_of(a[0], a[1]) + width / 2.0
    begins = fan[0] - leftmost
    begins -= TURN * wp.floor(begins / TURN)
    for lap in range(-1, 2):
        low = wp.max(0, int(wp.ceil((begins + float(lap) * TURN) / fan[1])))
        high = wp.min(span[1] - span[0], int(wp.floor((begins + width + float(lap) * TURN) / fan[1])) + 1)
        if low < high:
            ray = direction(fan[0] - float(low) * fan[1])
            onwards = direction(-fan[1])
            for beam in range(span[0] + low, span[0] + high):
                reach = cross(a, edge) / cross(ray, edge)
                if circle:
                    reach = wp.dot(a, ray) - wp.sqrt(wp.max(b[0] * b[0] - cross(a, ray) * cross(a, ray), 0.0))
                row[beam] = wp.where(reach < row[beam], reach, row[beam])
                ray = turned(ray, onwards)


@wp.func
def draw_wall(
    row: wp.array(dtype=float), span: wp.vec2i, fan: wp.vec2, origin: wp.vec2, wall: wp.vec4, reach: float
) -> None:
    """The sides of a rectangle that face the lidar."""
    nearest, centre = towards_wall(origin, wall), wp.vec2(wall[0], wall[1]) - origin
    if wp.length_sq(nearest) > reach * reach:
        return
    if nearest[0] != 0.0:
        draw(row, span, fan, False, wp.vec2(nearest[0], centre[1] - wall[3]), wp.vec2(nearest[0], centre[1] + wall[3]))
    if nearest[1] != 0.0:
        draw(row, span, fan, False, wp.vec2(centre[0] - wall[2], nearest[1]), wp.vec2(centre[0] + wall[2], nearest[1]))


@wp.func
def measure(unit: Unit, exact: float, scale: float, bits: int) -> float:
    """A beam's range, or 0. Random `bits` give three uniform draws, of which two's difference is near enough normal."""
    draws = (
        wp.vec3(float(bits & 1023), float((bits >> 10) & 1023), float((bits >> 20) & 1023)) + wp.vec3(0.5)
    ) / 1024.0
    measured = exact * scale + wp.sqrt(6.0) * (draws[0] - draws[1]) * (unit.noise[0] + unit.noise[1] * exact)
    lost = exact >= FAR or draws[2] < unit.dropout or measured < unit.limits[0] or measured > unit.limits[1]
    return wp.where(lost, 0.0, measured)


@wp.kernel
def sweep(
    first: int,
    units: wp.array(dtype=Unit),
    kinds: wp.array(dtype=wp.vec3i),
    places: wp.array2d(dtype=wp.vec4),
    walls: wp.array2d(dtype=wp.vec4),
    before: wp.array2d(dtype=wp.vec4),
    after: wp.array2d(dtype=wp.vec4),
    present: wp.array2d(dtype=wp.bool),
    believed: wp.array3d(dtype=wp.vec4),
    placed: wp.array2d(dtype=wp.bool),
    scales: wp.array2d(dtype=float),
    seeds: wp.array2d(dtype=int),
    period: float,
    revolutions: wp.array3d(dtype=wp.vec4),
    laps: wp.array2d(dtype=int),
    ranges: wp.array4d(dtype=float),
    returns: wp.array4d(dtype=wp.vec2),
) -> None:
    """Take the beams of one `period`. Revolutions fill two pages in turn, and the page of `laps` is under way.

    `kinds` has each outline's level, its body and whether it is round. A range of 0 is no return. `returns` are where
    a robot takes them to be, by the poses that it `believed` it had before and after.
    """
    world, robot = (first + wp.tid()) // units.shape[0], (first + wp.tid()) % units.shape[0]
    unit, random = units[robot], wp.rand_init(seeds[world, robot])
    if unit.beams == 0:
        return
    truth = motion_between(before[world, robot], after[world, robot])
    belief = motion_between(believed[world, robot, 0], believed[world, robot, 1])
    seconds, elapsed, lap = float(period), float(0.0), int(laps[world, robot])
    if placed[world, robot]:  # It has stood there for a whole revolution, and for a part of the next.
        seconds = (1.0 + wp.randf(random)) / (unit.rate * (1.0 - unit.wander))
        revolutions[world, robot, lap % 2] = wp.vec4()
    while elapsed < seconds:
        revolution = revolutions[world, robot, lap % 2]
        if revolution[BEAMS] == 0.0:
            slowness = 1.0 / (1.0 + unit.wander * wp.randf(random, -1.0, 1.0))
            count = wp.where(unit.timed != 0, wp.round(float(unit.beams) * slowness), float(unit.beams))
            lead = wp.where(unit.timed != 0, wp.randf(random), 1.0)
            revolution = wp.vec4(count, slowness / (unit.rate * count), -lead * TURN / count, 0.0)
        beams, tick, began = revolution[BEAMS], revolution[TICK], revolution[TAKEN]
        reached = wp.min(beams, began + (seconds - elapsed) / tick)
        span = wp.vec2i(int(wp.ceil(began)), int(wp.ceil(reached)))
        # As shares of the step: when the first beam is taken, the middle one, and the time between two.
        opening = (elapsed + (float(span[0]) - began) * tick) / seconds
        middle, pace = (elapsed + (reached - began) * tick / 2.0) / seconds, tick / seconds
        aim = unit.yaw + revolution[FIRST_ANGLE] - float(span[0]) * TURN / beams
        step = wp.max(TURN / beams - pace * truth.turn, 1e-5)
        fan, origin = wp.vec2(truth.yaw + opening * truth.turn + aim, step), origin_of(truth, unit.mount, middle)

        row = ranges[world, robot, lap % 2]
        for beam in range(span[0], span[1]):
            row[beam] = FAR
        for index in range(kinds.shape[0]):
            body, circle = kinds[index][1], kinds[index][2] != 0
            if kinds[index][0] == unit.level and body != robot and present[world, body]:
                pose, place = wp.lerp(before[world, body], after[world, body], middle), places[world, index]
                offset, heading = wp.vec2(pose[0], pose[1]) - origin, wp.normalize(wp.vec2(pose[2], pose[3]))
                a, b = offset + turned(wp.vec2(place[0], place[1]), heading), wp.vec2(place[2], place[3])
                if not circle:
                    b = offset + turned(b, heading)
                if wp.length(a) - wp.where(circle, b[0], wp.length(b - a)) < unit.limits[1] and (
                    b[0] > 0.0 or not circle
                ):
                    draw(row, span, fan, circle, a, b)
        for index in range(walls.shape[1]):
            draw_wall(row, span, fan, origin, walls[world, index], unit.limits[1])

        origin, ray = origin_of(belief, unit.mount, middle), direction(belief.yaw + opening * belief.turn + aim)
        onwards = direction(pace * belief.turn - TURN / beams)
        scale, points = scales[world, robot], returns[world, robot, lap % 2]
        for beam in range(span[0], span[1]):
            measured = measure(unit, row[beam], scale, wp.randi(random))
            row[beam] = measured
            points[beam] = origin + measured * ray
            ray = turned(ray, onwards)

        revolutions[world, robot, lap % 2] = wp.vec4(beams, tick, revolution[FIRST_ANGLE], reached)
        if reached < beams:
            break
        elapsed += (reached - began) * tick
        lap += 1
        revolutions[world, robot, lap % 2] = wp.vec4()
    laps[world, robot] = lap


@wp.kernel
def nearest_by_sector(
    first: int,
    poses: wp.array2d(dtype=wp.vec4),
    revolutions: wp.array3d(dtype=wp.vec4),
    laps: wp.array2d(dtype=int),
    ranges: wp.array4d(dtype=float),
    returns: wp.array4d(dtype=wp.vec2),
    all_keys: wp.array3d(dtype=wp.int64),
    all_least: wp.array3d(dtype=wp.int64),
    scan: wp.array3d(dtype=wp.vec3),
) -> None:
    """The reading `scan`, of the last whole revolution from `poses`. It must be zeros before.

    A return's key is its distance, its beam and its sector. Finding the least in the loop that makes them would stall.
    """
    world, robot = (first + wp.tid()) // laps.shape[1], (first + wp.tid()) % laps.shape[1]
    page, pose, sectors = (laps[world, robot] + 1) % 2, poses[world, robot], scan.shape[2]
    origin, heading, beams = (
        wp.vec2(pose[0], pose[1]),
        wp.vec2(pose[2], pose[3]),
        revolutions[world, robot, page][BEAMS],
    )
    row, points = ranges[world, robot, page], returns[world, robot, page]
    keys, least = all_keys[world, robot], all_least[world, robot]
    for beam in range(int(beams)):
        point = unturned(points[beam] - origin, heading)
        sector = int(angle_of(point[0], point[1]) * (float(sectors) / TURN) + 0.5)
        distance = wp.where(row[beam] > 0.0, wp.length(point) * 1e5, FAR)
        place = (beam << SECTOR_BITS) + wp.where(sector >= sectors or sector < 0, 0, sector)
        keys[beam] = (wp.int64(distance) << wp.int64(32)) + wp.int64(place)
    nothing = wp.int64(FAR) << wp.int64(32)
    for sector in range(sectors):
        least[sector] = nothing
    for beam in range(int(beams)):
        sector = int(keys[beam]) & ((1 << SECTOR_BITS) - 1)
        least[sector] = wp.min(least[sector], keys[beam])
    for sector in range(sectors):
        if least[sector] < nothing:
            point = unturned(points[int(least[sector]) >> SECTOR_BITS] - origin, heading)
            scan[world, robot, sector] = wp.vec3(point[0], point[1], 1.0)
