"""Small robots as URDFs, with whatever a test puts in."""

import numpy as np


def link(name, mass, shape, extra="", inertia=None):
    moment = inertia or mass * 6e-4
    return (
        f'<link name="{name}"><inertial><mass value="{mass}"/>'
        f'<inertia ixx="{moment}" iyy="{moment}" izz="{moment}" ixy="0" ixz="0" iyz="0"/></inertial>'
        f"<collision><geometry>{shape}</geometry></collision>{extra}</link>"
    )


def joint(name, parent, place, axis, rpy=(0, 0, 0), kind="continuous", limit='effort="1" velocity="10"'):
    xyz, axis, rpy = (" ".join(map(str, each)) for each in (place, axis, rpy))
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{name}_link"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/><limit {limit}/></joint>'
    )


def wheel(name, x, y, bearing=np.pi / 2):
    """Its axle points along `bearing`, and is its own z."""
    place = joint(name, "base", (x, y, 0), (0, 0, 1), (0, np.pi / 2, bearing))
    return place + link(f"{name}_link", 0.1, '<cylinder radius="0.05" length="0.02"/>')


def casters(*places):
    ball = '<collision><origin xyz="{} {} -0.0395"/><geometry><sphere radius="0.01"/></geometry></collision>'
    return "".join(ball.format(*place) for place in places)


def cart(*parts, base=""):
    return f'<robot name="cart">{link("base", 2, BOX, base, 0.008)}{"".join(parts)}</robot>'


def visual(mesh):
    return f'<visual><geometry><mesh filename="{mesh}"/></geometry></visual>'


BOX = '<box size="0.2 0.14 0.04"/>'
AXLE = wheel("left", 0, 0.1) + wheel("right", 0, -0.1)
CASTERS = casters((-0.08, 0), (0.08, 0))
FOUR = "".join(wheel(f"{end}_{side}", x, y) for end, x in (("front", 0.08), ("rear", -0.08))
               for side, y in (("left", 0.1), ("right", -0.1)))  # fmt: skip
