"""Synthetic labs: cluttered rooms, modelled in MuJoCo, to photograph and to play in."""

from typing import TYPE_CHECKING

from rondo_calibration.labs.plans import PLANS, find_plan

if TYPE_CHECKING:
    import mujoco

LABS = {name: plan.description for name, plan in PLANS.items()}


def add_lab(spec: "mujoco.MjSpec", name: str) -> None:
    """Add a lab's lights and geoms, none of which collides, in the arena's frame.

    Its floor is at z = 0, so hide any other. For the whole model, it also turns the headlight off, gives shapes fewer
    faces, and fixes the extent, which puts the near plane at 2 cm.
    """
    # MuJoCo chooses its OpenGL backend on import, and `__main__` must have its say first.
    from rondo_calibration.labs.interior import add_interior

    add_interior(spec, find_plan(name))
