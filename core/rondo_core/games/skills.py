"""The rules of the skills of a robot on legs."""

from typing import Literal

from pydantic import Field

from rondo_core.rules import GameRules


class SkillRules(GameRules):
    @property
    def solo(self) -> bool:
        return True


class WalkRules(SkillRules):
    """One humanoid follows a twist, and wins by never falling."""

    name: Literal["walk"] = "walk"
    seconds: float = Field(20.0, gt=0, le=600)
    twist_seconds: float = Field(3.0, gt=0)
    """The mean time for which a twist holds."""


class GetUpRules(SkillRules):
    """One humanoid begins on the floor, and wins if it is standing when time runs out."""

    name: Literal["getup"] = "getup"
    seconds: float = Field(4.0, gt=0, le=600)
