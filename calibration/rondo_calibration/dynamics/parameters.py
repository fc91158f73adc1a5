"""What is fitted: where each search starts and ends, and how well a value has to be known."""

from dataclasses import dataclass

from rondo_core.robot.spec import Robot
from rondo_sim.env.scenario import Scenario


@dataclass(frozen=True)
class Parameter:
    name: str
    """Its key in a dynamics file."""
    unit: str
    nominal: float
    """The model's own, or the middle of the range that training draws from."""
    bounds: tuple[float, float]
    margin: float
    """Training draws at least this far to either side."""
    relative: bool = False
    """Whether the margin is a share of the value, where that is above the nominal one."""
    grain: float = 0.0
    """No interval is narrower than this share of the margin, because the simulation and its messages come in steps."""

    def margin_at(self, value: float) -> float:
        return self.margin * max(1, value / self.nominal) if self.relative else self.margin

    def tolerance(self, value: float) -> float:
        """A value is undetermined if its interval reaches further. One far from the model's is of use even if rough."""
        return max(self.margin_at(value), abs(value - self.nominal) / 2)


def factor(name: str, unit: str, nominal: float, most: float, share: float, grain: float = 0.0) -> Parameter:
    """One that may be `most` times larger or smaller, and whose margin is a `share` of it."""
    return Parameter(name, unit, nominal, (nominal / most, nominal * most), share * nominal, True, grain)


def middle(ends: tuple[float, float]) -> float:
    return sum(ends) / 2


def uncalibrated(robot: Robot) -> Scenario:
    return Scenario.model_validate({"game": {"name": "soccer"}, "robot": {"name": str(robot.spec)}})
