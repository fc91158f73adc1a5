"""From logs to a dynamics file, and the gap that it closes."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from rondo_calibration.dynamics.ball import Ball
from rondo_calibration.dynamics.experiment import Experiment
from rondo_calibration.dynamics.findings import Findings
from rondo_calibration.dynamics.fit import Fit
from rondo_calibration.dynamics.gap import Gap
from rondo_calibration.dynamics.parameters import Parameter
from rondo_calibration.dynamics.records import balls_of, robots_of
from rondo_calibration.dynamics.robot_experiment import RobotExperiment
from rondo_calibration.dynamics.rotors import Rotors
from rondo_calibration.dynamics.segments import END, Segment, distinct, evenly
from rondo_calibration.dynamics.servos import Servos
from rondo_calibration.dynamics.wheels import Wheels
from rondo_core.errors import RondoError
from rondo_core.log.reader import MatchLog
from rondo_core.settings import suggest
from rondo_sim.config.dynamics import Dynamics, Ranges
from rondo_sim.robots.loading import RobotChoice, load_robot, shipped_robots

EXPERIMENTS: dict[str, type[RobotExperiment]] = {"wheeled": Wheels, "legged": Servos, "flying": Rotors}
"""By the kind of robot."""
HELD_OUT = 4
"""One segment in this many is kept from the fit."""
LEAST_SEGMENTS = 16
LEAST_ROLLS = 6
UNEXPLAINED = 3.0
"""An error of this many times the noise means that the robot does something that the model cannot."""


@dataclass(frozen=True)
class Calibration:
    dynamics: Dynamics
    continuous: dict[str, float]
    """Each estimate without the effect of the physics step: the value of a robot that moves smoothly."""
    parameters: dict[str, Parameter]
    gaps: list[Gap]
    """The robot's, then any ball's."""
    fitted: dict[str, int]
    """How many segments of each subject."""
    robots: list[str]
    warnings: list[str]

    def figures(self) -> dict[str, Any]:
        gaps = {
            gap.experiment.subject: {
                "segments": self.fitted[gap.experiment.subject],
                "held_out": len(gap.segments),
                "errors": {name: asdict(miss) for name, miss in gap.misses().items()},
            }
            for gap in self.gaps
        }
        stored = self.dynamics.model_dump(mode="json", exclude={"format_version"})
        return stored | {"continuous": self.continuous, "robots": self.robots, "gap": gaps, "warnings": self.warnings}

    def describe(self) -> str:
        lines = [f"{'':18}{'model':>8}{'fitted':>10}{'continuous':>12}  95% interval"]
        for name, estimate in self.dynamics.estimates.items():
            parameter, (low, high) = self.parameters[name], estimate.interval
            caveat = f"; fitted with the model's {' and '.join(estimate.assumes)}" if estimate.assumes else ""
            interval = f"{low:g} to {high:g} {parameter.unit}".strip()
            values = f"{parameter.nominal:8.4g}{estimate.value:10.4g}{self.continuous[name]:12.4g}"
            lines.append(f"{name:18}{values}  {interval}{caveat}")
        lines += [f"{name:18}not determined: {reason}" for name, reason in self.dynamics.undetermined.items()]
        for gap in self.gaps:
            subject = gap.experiment.subject
            lines.append(f"\nError after 1 s, on {len(gap.segments)} held-out segments of the {subject}:")
            lines += [
                f"{name:18}{miss.before:.2g} {miss.unit} before, {miss.after:.2g} after; noise {miss.noise:.2g}"
                for name, miss in gap.misses().items()
            ]
        return "\n".join(lines)


def calibrate_dynamics(
    logs: Sequence[MatchLog],
    names: Collection[str] = (),
    hold: Collection[str] = (),
    mjcf: str | None = None,
    spec: str | None = None,
) -> Calibration:
    """`names` are the robots to pool, `hold` the parameters to leave alone, and `mjcf` another model."""
    for name in sorted({*hold} - {*Ranges.model_fields}):
        raise RondoError(f"--hold: there is no parameter '{name}'; {suggest(name, Ranges.model_fields)}")
    entrant, records = robots_of(logs, names)
    logged = f"{records[0].log.path}: {entrant.name} is a '{entrant.model}'"
    if not spec and entrant.model not in shipped_robots():
        raise RondoError(f"{logged}, of which Rondo has no model; name its spec with --spec")
    robot = load_robot(RobotChoice(name=spec or entrant.model, mjcf=mjcf))
    if robot.name != entrant.model:
        raise RondoError(f"{logged}, and {spec} is of '{robot.name}'")
    if robot.embodiment not in EXPERIMENTS:
        raise RondoError(f"{entrant.name} is a {robot.name}; only two wheels, legs and quadrotors can be fitted")
    body = EXPERIMENTS[robot.embodiment](robot, records)
    robots = list(dict.fromkeys(record.name for record in records))
    experiments: list[tuple[Experiment, list[Segment]]] = [(body, distinct(body.segments))]
    if (count := len(experiments[0][1])) < LEAST_SEGMENTS:
        raise RondoError(
            f"the logs hold {count} stretches of {body.lead + END:g} s in which {' or '.join(robots)} is measured "
            f"as it {body.motion}, clear of walls and others, and the fit needs "
            f"{LEAST_SEGMENTS}; add logs, or record one with excite.launch.py"
        )

    found, rolls = Findings(), 0
    if body.plays_ball and (balls := balls_of(logs)):
        ball = Ball(robot, balls)
        rolls = len(segments := distinct(ball.segments))
        experiments += [(ball, segments)] * (rolls >= LEAST_ROLLS)
    gaps, counts = [], {}
    with tqdm(desc="Fitting", unit=" rollouts", leave=False, delay=2, disable=None) as bar:
        for experiment, segments in experiments:
            kept = evenly(segments, experiment.most)
            fitted = [each for index, each in enumerate(kept) if index % HELD_OUT != 1]
            found.add(Fit(experiment, fitted, bar.update), hold)
            gaps.append(Gap(experiment, kept[1::HELD_OUT], found.predicting))
            counts[experiment.subject] = len(fitted)
    if rolls < LEAST_ROLLS and body.plays_ball:
        reason = f"the logs hold {rolls} stretches of {Ball.lead + END:g} s in which a ball rolls freely"
        found.undetermined["ball_rolling"] = f"{reason}, and the fit needs {LEAST_ROLLS}"
    stored = {"ranges": found.ranges, "estimates": found.estimates, "undetermined": found.undetermined}
    dynamics = Dynamics.model_validate({"robot": robot.name, **stored})
    parameters = {each.name: each for experiment, _ in experiments for each in experiment.parameters}
    warnings = [*body.warnings, *filter(None, map(_misgiving, gaps))]
    return Calibration(dynamics, found.continuous, parameters, gaps, counts, robots, warnings)


def _misgiving(gap: Gap) -> str | None:
    subject = gap.experiment.subject
    for name, miss in gap.misses().items():
        if miss.after > UNEXPLAINED * miss.noise and miss.after > miss.before / 5:
            return (
                f"the error in {name} of the {subject} is still {miss.after / miss.noise:.1f} times the noise: the "
                "model lacks something, such as slip, play or pushes, and a value may have absorbed it"
            )
    return None
