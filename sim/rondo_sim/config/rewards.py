"""Rewards that a recipe may have in any task."""

from pydantic import Field

from rondo_core.code_names import CodeName
from rondo_core.settings import Settings


class LeggedCostWeights(Settings):
    """What a robot on legs is charged each second, in any game."""

    down: float = Field(0.5, ge=0)
    """While it has fallen, and up to as much again for how low it is."""
    jerk: float = Field(0.5, ge=0)
    """For each rad² by which the targets' change differs from the last step's."""
    effort: float = Field(0.1, ge=0)
    """With every servo at full torque."""
    awry: float = Field(0.1, ge=0)
    """For each radian that the head, the arms and the hips are from the stance."""
    sway: float = Field(1.0, ge=0)
    """For each rad² of lean."""


class RewardTerm(Settings):
    """A lab's own, which is added to the task's."""

    code: CodeName
    """A function of a `Step`."""
    weight: float = 1.0
