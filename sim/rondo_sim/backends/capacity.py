"""How much room mujoco-warp needs. It cannot grow its buffers, and drops whatever does not fit in them."""

import mujoco
import numpy as np

CONTACTS_PER_GEOM = 4
SPARE_CONTACTS = 16
"""All worlds share one buffer, so this matters only where they are few."""
ROWS_PER_GEOM = 6
SPARE_ROWS = 24


def capacity(model: mujoco.MjModel) -> dict[str, int]:
    """For each world: `nconmax` contacts, or pairs that may be in contact, and `njmax` rows of constraints."""
    moving = model.body_dofnum[model.body_weldid[model.geom_bodyid]] > 0
    geoms = np.count_nonzero(moving & (model.geom_contype | model.geom_conaffinity > 0))
    joints = np.count_nonzero(model.dof_frictionloss) + np.count_nonzero(model.jnt_limited)
    return {
        "nconmax": int(CONTACTS_PER_GEOM * geoms + SPARE_CONTACTS),
        "njmax": int(ROWS_PER_GEOM * geoms + joints + SPARE_ROWS),
    }
