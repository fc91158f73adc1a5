"""The rules of the skills of a robot on legs."""

from typing import Literal

from pydantic import Field

from rondo_core.arena import Arena, Movable, PlayingArea
from rondo_core.rules import BALL, GameRules


class SkillRules(GameRules):
    @property
    def solo(self) -> bool:
        return True


class WalkRules(SkillRules):
    """One robot follows a twist, and wins by never falling."""

    name: Literal["walk"] = "walk"
    seconds: float = Field(20.0, gt=0, le=600)
    twist_seconds: float = Field(3.0, gt=0)
    """The mean time for which a twist holds."""
    foot_lift: float = Field(0.12, gt=0, le=1, exclude_if=lambda lift: lift == 0.12)
    """The height of a step that `rewards.steps` pays for, over that of the stance."""


class GetUpRules(SkillRules):
    """One robot begins on the floor, and wins if it is standing when time runs out."""

    name: Literal["getup"] = "getup"
    seconds: float = Field(4.0, gt=0, le=600)


class KickRules(SkillRules):
    """One robot stands behind a ball, and wins by kicking it soundly and staying up."""

    name: Literal["kick"] = "kick"
    seconds: float = Field(2.5, gt=0, le=600)
    ball_radius: float = Field(0.07, ge=0.01, le=1)
    """In metres."""

    simulated_only = "no node tells it where to aim; on the floor, play soccer, which learns from it"

    def area(self, arena: Arena) -> PlayingArea:
        return PlayingArea(arena, Movable(name=BALL, shape="ball", radius=self.ball_radius))
