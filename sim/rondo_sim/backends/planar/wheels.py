"""Motors, and the friction between a body and the floor."""

import warp as wp

from rondo_sim.backends.planar.tables import Body, Motor, Support, Traction

TOLERANCE, MOST_PASSES = 3e-3, 10
"""A body that touches nothing is solved until a pass changes no speed by this much, in m/s."""


@wp.func
def delayed(motor: Motor, sent: wp.array2d(dtype=float), newest: int) -> float:
    """The control that reaches it now. `sent` is a ring of each actuator's controls, one for each physics step."""
    whole, last = int(motor.lag), sent.shape[1] - 1
    newer, older = sent[motor.ctrl, (newest - whole) & last], sent[motor.ctrl, (newest - whole - 1) & last]
    control = wp.lerp(newer, older, motor.lag - float(whole))
    return wp.where(wp.isfinite(control), wp.clamp(control, motor.controls[0], motor.controls[1]), 0.0)


@wp.func
def push(motor: Motor, control: float, speed: float) -> wp.vec2:
    """Its force, and the drag to take implicitly, of which a motor at its limit has none."""
    force = motor.gain * control - motor.drag * speed
    limited = wp.clamp(force, motor.forces[0], motor.forces[1])
    return wp.vec2(limited, wp.where(limited == force, motor.drag, 0.0))


@wp.func
def _spun(support: Support, rim: wp.vec2, drive: wp.vec2, body: wp.vec3, seconds: float) -> Traction:
    """A rim after a step off the ground, under a motor's `push`. `body` is the mobility of what it carries."""
    free = support.mobility
    drags = wp.vec2(support.damping + drive[1], support.damping)
    mobility = wp.cw_div(free, wp.vec2(1.0) + seconds * wp.cw_mul(free, drags))
    rim += seconds * wp.cw_mul(mobility, wp.vec2(drive[0], 0.0) - support.damping * rim)
    if support.resistance > 0.0:
        rim *= wp.max(0.0, 1.0 - seconds * support.resistance * mobility[0] / (wp.length(rim) + 1e-12))
    along = wp.dot(support.along, wp.cw_mul(body, support.along))
    across = wp.dot(support.across, wp.cw_mul(body, support.across))
    give = mobility + wp.vec2(along, across) + wp.vec2(support.creep / seconds)
    return Traction(rim, mobility, wp.cw_div(wp.vec2(1.0), give), wp.vec2(0.0))


@wp.func
def grip(
    body: Body, twist: wp.vec3, supports: wp.array(dtype=Support), tractions: wp.array(dtype=Traction), seconds: float
) -> wp.vec4:
    """One pass of projected Gauss-Seidel over its supports: its new twist, and the largest change to a speed."""
    largest = float(0.0)
    for index in range(body.supports[0], body.supports[1]):
        along, across, own = supports[index].along, supports[index].across, tractions[index]
        slip = own.rim - wp.vec2(wp.dot(along, twist), wp.dot(across, twist))
        slip -= supports[index].creep / seconds * own.impulse
        impulse, most = own.impulse + wp.cw_mul(own.masses, slip), supports[index].grip * seconds
        if wp.length_sq(impulse) > most * most:
            # One mass for both ways, or sliding friction would not oppose the slip.
            impulse = own.impulse + wp.min(own.masses) * slip
            impulse *= wp.min(1.0, most / (wp.length(impulse) + 1e-12))
        change = impulse - own.impulse
        twist += wp.cw_mul(body.mobility, change[0] * along + change[1] * across)
        tractions[index].rim = own.rim - wp.cw_mul(own.mobility, change)
        tractions[index].impulse = impulse
        largest = wp.max(largest, wp.max(wp.abs(change)) * body.mobility[0])
    return wp.vec4(twist[0], twist[1], twist[2], largest)


@wp.func
def driven(
    body: Body,
    twist: wp.vec3,
    supports: wp.array(dtype=Support),
    motors: wp.array(dtype=Motor),
    tractions: wp.array(dtype=Traction),
    sent: wp.array2d(dtype=float),
    newest: int,
    seconds: float,
) -> wp.vec3:
    """Its twist after a step in which it touches only the floor."""
    for index in range(body.supports[0], body.supports[1]):
        rim = tractions[index].rim
        motor = supports[index].motor
        drive = wp.vec2(0.0)
        if motor >= 0:
            drive = push(motors[motor], delayed(motors[motor], sent, newest), rim[0])
        tractions[index] = _spun(supports[index], rim, drive, body.mobility, seconds)
    own = wp.vec3(twist)
    for _ in range(MOST_PASSES):
        gripped = grip(body, own, supports, tractions, seconds)
        own = wp.vec3(gripped[0], gripped[1], gripped[2])
        if gripped[3] < TOLERANCE:
            break
    return own
