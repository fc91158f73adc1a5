"""The weights of each game's rewards."""

from pydantic import Field

from rondo_core.settings import Settings


class PursuitRewards(Settings):
    """Weights of what each pursuer is paid, and each evader is charged. All but the first two are shaping."""

    capture: float = 1.0
    """To the whole team, shared out over the evaders."""
    assist: float = 0.0
    """To each pursuer that is near a capture. In a swarm, the team's share says little of what one robot did."""
    approach: float = 0.2
    """For each metre that it gains on the nearest evader."""
    encircle: float = 2.0
    """To the whole team, for taking away the ground that evaders would reach first; 1 is the whole arena."""
    surround: float = 0.0
    """For closing the ways out of the evader that is nearest to it; 1 is all of them."""


class SoccerRewards(Settings):
    """Weights of what each robot of a team is paid. All but `goal` are shaping."""

    goal: float = 1.0
    """For a goal scored, and against one conceded."""
    advance: float = 0.3
    """For each metre that the ball moves from its own goal towards the other."""
    opening: float = 0.6
    """For widening the angle that the goal makes at the ball, less that of its own; 1 is a half turn."""
    approach: float = 0.3
    """For each metre that the team's nearest robot gains on the place from which to push the ball goalwards."""
    lookahead: float = Field(0.0, ge=0, le=10)
    """`advance` counts the ball where it would be in this many seconds, so that a kick is paid at once."""


class TrackingRewards(Settings):
    certainty: float = 0.004
    """To the whole team, each second, for each unit by which the beliefs' mean log det is below 0."""
    information: float = 0.01
    """For each unit that a sighting takes off a belief's log det, shared among those who made it."""


class WalkRewards(Settings):
    speed: float = 3.5
    """For each second at the wanted velocity."""
    turn: float = 2.0
    """For each second at the wanted turn rate."""
    fall: float = 10.0
    """Against a fall, which also ends the episode."""


class GetUpRewards(Settings):
    rise: float = 2.0
    """For each second with the shoulders at their full height."""
    stand: float = 0.5
    """For each second of standing."""


class PoiseCosts(Settings):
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


class OwnRewards(Settings):
    """A lab's own game has its weights among its settings."""


Rewards = PursuitRewards | SoccerRewards | TrackingRewards | WalkRewards | GetUpRewards | OwnRewards
REWARDS: dict[str, type[Rewards]] = {
    "pursuit": PursuitRewards,
    "soccer": SoccerRewards,
    "tracking": TrackingRewards,
    "walk": WalkRewards,
    "getup": GetUpRewards,
}
