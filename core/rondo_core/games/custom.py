"""What is known of a lab's own game without its code."""

from pydantic import ConfigDict, Field

from rondo_core.rules import GameRules


class CustomRules(GameRules):
    """Of a lab's own game, whose settings are its further keys. Reading them runs none of its code."""

    model_config = ConfigDict(extra="allow")

    name: str = Field(pattern=r"^[\w.-]{1,64}$")
    code: str
    """Where its class was found."""
    is_skill: bool = Field(False, exclude_if=lambda skill: not skill)
    """Whether that derives from `Skill`."""
    seconds: float = Field(30.0, gt=0, le=36_000)

    @property
    def solo(self) -> bool:
        return self.is_skill
