"""Teammates with networks of their own, updated one after another (HAPPO).

Updated all at once, each would assume that the others stay as they were, and together they could overshoot. So each
role's advantages are weighted by how much likelier the roles before it have just made the team's actions.
"""

from collections.abc import Sequence

import torch

from rondo_policies.algorithms.ppo import AuxiliaryLoss, RolePPO
from rondo_policies.common import ranks


def update_in_turn(
    learners: Sequence[RolePPO], auxiliary_losses: Sequence[Sequence[AuxiliaryLoss]], squads: int
) -> list[tuple[dict, dict]]:
    """Each learner's rows must come squad by squad. Returns what each `update` did."""
    order, reports, gain = ranks.leaders(torch.randperm(len(learners)).tolist()), {}, None
    for role in order:
        learner = learners[role]
        robots = learner.storage.num_envs // squads
        reports[role] = learner.update(
            auxiliary_losses[role], None if gain is None else gain.repeat_interleave(robots, 1)
        )
        if role != order[-1]:
            ratio = learner.ratios().unflatten(1, (squads, robots)).prod(-1)
            gain = ratio if gain is None else gain * ratio
    return [reports[role] for role in range(len(learners))]
