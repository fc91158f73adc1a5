"""Tactics and motions that are written by hand. Each is off unless a recipe names it, and then has these constants."""

from typing import Any

from pydantic import Field, PositiveFloat, field_validator

from rondo_core.settings import Settings

MOTIONS = frozenset({"gait", "getup"})
"""The priors that are reference motions. On legs, a policy learns only from one that has the same of them."""


class Approach(Settings):
    """The first weights head for the focus, or away from it for an evader, in place of standing still."""

    speed: float = 1.0
    """Where 1 is full speed."""


class Quarry(Settings):
    """A pursuer's focus is the evader that is most promising, in place of the nearest."""

    ring: PositiveFloat = 1.5
    """A pursuer's part in surrounding an evader falls by e over this distance, in metres."""
    surrounded: float = 2.0
    """How much nearer an evader counts, in metres, for each pursuer at its side that another one balances."""
    oncoming: float = 0.9
    """And for coming on at the pursuer's own top speed."""
    under_way: PositiveFloat = 0.25
    """A teammate slower than this share of the top speed may have failed, and counts fully only at twice that."""


class Spacing(Settings):
    """A course is bent away from teammates, and towards dead ahead."""

    eager: float = 1.6
    """A factor on actions. Pulled several ways at once, a mean action is short, and the robot would dawdle."""
    elbow_room: PositiveFloat = 2.0
    """Teammates nearer than this, in metres, push a course away."""
    push: float = 0.6
    """How hard one does when it is very near, in units of an action."""
    closing_in: float = 0.8
    """Within this distance of its focus, in metres, a robot no longer gives way."""
    straight: PositiveFloat = 0.3
    """The sine of the angle within which a course is bent towards dead ahead."""


class Search(Settings):
    """With nothing to go for, the focus drifts on ahead, away from teammates and walls."""

    sweep: PositiveFloat = 2.0
    """It keeps this far ahead, and this far from teammates and walls, in metres."""
    drift: float = 0.7
    """How fast it moves, in 1/s."""


class Claim(Settings):
    """In a lab's game, a robot leaves a target to a teammate that is nearer to it."""

    weight: float = 1.0
    """The target counts as further by this many times the teammate's lead."""


class Facing(Settings):
    """A robot on wheels leads with whichever end keeps its focus before its camera."""

    pull: float = 1.5
    """At 1.5 it drives forwards on any course within 48° of the focus, and backwards on one as near the other way."""
    least_ahead: float = 0.25


class Stepping(Settings):
    """Actions are residuals on a reference step, which is made of the spec's `lift`, `forward`, `aside` and `turn`."""

    scale: float = 1.0


class GetUp(Settings):
    """After a fall, actions are residuals on the spec's poses for getting up."""

    patience: PositiveFloat = 1.5
    """If it is still down this many poses after it should have stood, it begins again."""
    lying: float = Field(0.75, gt=0, lt=1)
    """A trunk lies on the face that has more than this share of gravity."""


class Gaze(Settings):
    """The head follows the ball, and sweeps while that is lost. Angles are in radians."""

    reach: float = 0.5
    """An action of 1 turns the head this far from there."""
    widest_pan: PositiveFloat = 1.4
    least_dip: float = 0.22
    low_in_view: float = 0.2
    """It looks at least `least_dip` down, and this far above the ball, so that the goals stay long in view."""
    search_seconds: PositiveFloat = 3.0
    search_pan: float = 1.2
    search_dip: float = 0.55
    """A search looks far on the way to the left, and this much nearer its feet on the way back."""
    unsure: float = Field(0.55, ge=0, le=0.7)
    lost: float = Field(0.85, gt=0.7, le=1)
    """From the first uncertainty about the ball to the second, following it gives way to searching."""


class Priors(Settings):
    """`true` gives one its usual constants. One that does not apply to a robot or a task has no effect."""

    approach: Approach | None = None
    quarry: Quarry | None = None
    spacing: Spacing | None = None
    search: Search | None = None
    claim: Claim | None = None
    facing: Facing | None = None
    gait: Stepping | None = None
    getup: GetUp | None = None
    gaze: Gaze | None = None

    @property
    def residual(self) -> set[str]:
        """Those that change what an action means."""
        return {name for name in ("spacing", "gait", "getup", "gaze") if getattr(self, name)}

    @field_validator("*", mode="before")
    @classmethod
    def _switched(cls, value: Any) -> Any:
        return {} if value is True else None if value is False else value
