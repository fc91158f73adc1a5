"""What the kernel knows of a model, and what it works on. A twist is x, y and yaw."""

import warp as wp

FREE, BALL, SLIDING, MOCAP, FIXED = range(5)
"""Kinds of body. A sliding one is on two slides and a hinge, and the last body of all is the fixed world."""
mat23 = wp.types.matrix((2, 3), float)


@wp.struct
class Body:
    kind: int
    qpos: int
    qvel: int
    """Its first columns. A mocap body's `qpos` is its row."""
    mobility: wp.vec3
    """One over its mass, twice, and over its inertia."""
    centre: wp.vec2
    """Of mass, in its own frame. All else is measured from there."""
    height: float
    reach: float
    swing: float
    """Of its outline, for each radian that it turns. A disc about its centre of mass has none."""
    shapes: wp.vec2i
    supports: wp.vec2i
    motors: wp.vec2i
    """Each is a range of rows."""


@wp.struct
class Shape:
    """A rectangle with rounded corners, and so also a disc; or a wall, which fills the half-plane behind it."""

    body: int
    wall: int
    centre: wp.vec2
    axis: wp.vec2
    """Along its length, or out of a wall."""
    half: wp.vec2
    radius: float
    heights: wp.vec2
    contype: int
    conaffinity: int
    priority: int
    rough: int
    friction: float
    restitution: float


@wp.struct
class Support:
    """Where a body stands on the floor. Its rim is the surface there, which may roll along and across."""

    along: wp.vec3
    across: wp.vec3
    """From the body's twist, in its own frame, to this point's speed each way."""
    grip: float
    """The most friction, in newtons."""
    creep: float
    """Its slip for each newton short of that, in m/s."""
    mobility: wp.vec2
    """One over the rim's mass each way; 0 where it cannot roll."""
    resistance: float
    damping: float
    """On the rim, in N and N s/m."""
    qvel: int
    columns: int
    to_rim: mat23
    from_rim: mat23
    """Between so many columns of qvel and the rim's velocity."""
    motor: int


@wp.struct
class Motor:
    """A velocity servo, on a rim or on one of a sliding body's joints. Its force is gain × ctrl − drag × speed."""

    ctrl: int
    gain: float
    drag: float
    controls: wp.vec2
    forces: wp.vec2
    """Ranges."""
    lag: float
    """In physics steps."""


@wp.struct
class Motion:
    position: wp.vec2
    half_turn: wp.vec2
    heading: wp.vec2
    twist: wp.vec3
    """In its own frame."""
    turned: float
    present: int
    touched: int


@wp.struct
class Traction:
    rim: wp.vec2
    mobility: wp.vec2
    """With the motor's drag, which is taken implicitly."""
    masses: wp.vec2
    impulse: wp.vec2


@wp.struct
class Contact:
    """A corner of one shape, or the middle of a disc, against another shape."""

    shapes: wp.vec2i
    bodies: wp.vec2i
    corner: wp.vec2
    friction: float
    restitution: float
    normals: mat23
    tangents: mat23
    """From each body's twist to the speed at which they part, and at which they slide."""
    masses: wp.vec2
    least: float
    """The speed of parting that it must keep."""
    impulse: wp.vec2
