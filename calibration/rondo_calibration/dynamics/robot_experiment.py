"""What the experiments of every kind of robot share: commands and readings that are late, and nuisances."""

from collections.abc import Sequence

import numpy as np

from rondo_calibration.dynamics.experiment import Experiment, Values
from rondo_calibration.dynamics.parameters import Parameter, middle, uncalibrated
from rondo_calibration.dynamics.records import Record
from rondo_core.robot.spec import Robot
from rondo_sim.robots.plant import Fields, set_plant
from rondo_sim.world.scene import actuators_of, alone

TIMING = 0.005
"""No delay is known better than this, in seconds: poses come in frames, and commands wait for a driver's cycle."""
TRUNK = 1
"""The first body after the world."""


class RobotExperiment(Experiment):
    """A subclass is made from a robot of its kind, and that robot's records."""

    longest_delays: tuple[float, float]
    """Of commands and of readings, in seconds."""
    plays_ball = True
    """Whether its logs may hold a ball, which is then fitted too."""

    def __init__(self, robot: Robot, records: Sequence[Record]) -> None:
        self.robot, self.model, self.blind = robot, alone(robot), {}
        self.actuators = actuators_of(self.model, robot.drive.names)
        self.usual = uncalibrated(robot)
        """What training draws from by default, which gives the nuisances their ranges."""

    def delays(self, sensed: float, margin: float) -> list[Parameter]:
        """`sensed` is the model's delay of readings. A search may pass 0, so that a delay near it gets an interval."""
        nominal = {"command_delay": middle(self.usual.randomisation.command_delay), "sensor_delay": sensed}
        return [
            Parameter(name, "s", value, (-2 * margin, most), margin, grain=TIMING / margin)
            for (name, value), most in zip(nominal.items(), self.longest_delays, strict=True)
        ]

    def fields(self, values: Values) -> Fields:
        """The model of each candidate. `values` hold at most one nuisance."""
        model, fields = self.model, {}
        if "friction" in values:
            fields["geom_friction"] = np.repeat(model.geom_friction[None], len(values["friction"]), 0)
            fields["geom_friction"][:, model.geom_bodyid >= TRUNK] *= values["friction"][:, None, None]
        elif "mass" in values:
            fields = self._heavier(values["mass"][:, None] * np.ones(model.nbody))
        elif "payload" in values:
            share = values["payload"] / model.body_mass[TRUNK]
            fields = self._heavier(1 + np.outer(share, np.arange(model.nbody) == TRUNK))
        set_plant(fields, model, self.robot, self.actuators, values)
        return fields

    def _heavier(self, growth: np.ndarray) -> Fields:
        """By a factor for each candidate and body."""
        return {"body_mass": self.model.body_mass * growth, "body_inertia": self.model.body_inertia * growth[..., None]}
