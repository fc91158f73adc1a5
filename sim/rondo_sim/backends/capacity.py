"""How much room mujoco-warp needs. It cannot grow its buffers, and drops whatever does not fit in them."""

import mujoco
import numpy as np

CONTACTS_PER_GEOM = 4
SPARE_CONTACTS = 16
"""All worlds share one buffer, so this matters only where they are few."""
MOST_HEADROOM = 20_000
ROWS_PER_GEOM = 6
SPARE_ROWS = 24


def capacity(model: mujoco.MjModel) -> dict[str, int]:
    """For each world: `nconmax` contacts, or pairs that may be in contact, and `njmax` rows of constraints."""
    geoms = _colliding(model)[0]
    joints = np.count_nonzero(model.dof_frictionloss) + np.count_nonzero(model.jnt_limited)
    return {
        "nconmax": CONTACTS_PER_GEOM * geoms + SPARE_CONTACTS,
        "njmax": int(ROWS_PER_GEOM * geoms + joints + SPARE_ROWS),
    }


def shared_contacts(model: mujoco.MjModel, worlds: int) -> int:
    """The size of the buffer that all worlds share. It has room for one of them in which every pair touches."""
    moving, fixed = _colliding(model)
    return worlds * capacity(model)["nconmax"] + min(moving * (moving - 1) // 2 + moving * fixed, MOST_HEADROOM)


def _colliding(model: mujoco.MjModel) -> tuple[int, int]:
    """The numbers of such geoms that move, and that do not."""
    moving = model.body_dofnum[model.body_weldid[model.geom_bodyid]] > 0
    colliding = model.geom_contype | model.geom_conaffinity > 0
    return int(np.count_nonzero(colliding & moving)), int(np.count_nonzero(colliding & ~moving))
