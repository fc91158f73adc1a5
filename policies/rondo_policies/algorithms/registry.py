"""Every algorithm, by name."""

from rondo_policies.algorithms.algorithm import Algorithm
from rondo_policies.algorithms.team_ppo import TeamPPO
from rondo_sim.common.custom_code import named_code

ALGORITHMS: dict[str, type[Algorithm]] = {"ppo": TeamPPO}


def algorithm_of(name: str) -> type[Algorithm]:
    return ALGORITHMS.get(name) or named_code(name, "training.algorithm", Algorithm)
