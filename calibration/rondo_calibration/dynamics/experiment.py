"""One kind of motion in the logs, and the simulation that is held against it."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Self

import mujoco
import numpy as np

from rondo_calibration.dynamics.parameters import Parameter
from rondo_calibration.dynamics.segments import END, Segment
from rondo_sim.backends.batch import BatchBackend
from rondo_sim.robots.plant import Fields

Values = Mapping[str, np.ndarray]
"""For each parameter, the value of each candidate."""


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str
    resolution: float
    """No sensor is taken to be better than this."""
    late: bool = False
    """It is a reading, logged when it was used. A pose is logged at its stamp."""
    trust: float = 1.0
    """A factor on its weight, for one that depends on what is neither known nor fitted."""


@dataclass(frozen=True)
class Measure:
    """A way to state the error of a prediction."""

    name: str
    channels: tuple[int, ...]
    distance: bool = False
    """Its channels are coordinates of one point. Otherwise their errors are averaged."""


@dataclass(frozen=True)
class Blind:
    """Why a parameter is not fitted."""

    reason: str
    absorbed_by: tuple[str, ...] = ()


class Experiment(ABC):
    """Arrays of channels are `[candidate, segment, sample, channel]`."""

    subject: str
    motion = "moves"
    """What the robot has to do in a segment."""
    model: mujoco.MjModel
    parameters: tuple[Parameter, ...]
    channels: tuple[Quantity, ...]
    measures: tuple[Measure, ...]
    segments: list[Segment]
    blind: dict[str, Blind]
    nuisances: Mapping[str, tuple[float, float]] = MappingProxyType({})
    """What differs between robots, is not fitted, and so biases the fit: the ends of the range of each."""
    incidental: Mapping[str, str] = MappingProxyType({})
    """Parameters that are fitted, but then describe the logs and not the robot; and why."""
    delay_split: float = 0.0
    """So many seconds of either delay may belong to the other, beyond what the fit's slopes show."""
    warnings: Sequence[str] = ()
    lead: float
    """A segment is measured from this long before its moment, in seconds."""
    run_up: float
    """And simulated from this long before it, so that the state in which it is begun no longer matters."""
    most: int
    """Segments. More would take long, and add little."""

    @abstractmethod
    def simulate(self, values: Values, segments: Sequence[Segment], clock: np.ndarray) -> np.ndarray:
        """The channels at each of `clock`. Each step gets the mean of its commands, which is smooth in the delay."""

    def align(self, simulated: np.ndarray, measured: np.ndarray, times: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Move each simulation to the start that best suits the samples of the mask `known`."""
        return simulated + mean_where(measured - simulated, known)

    def rivals(self, values: Mapping[str, float]) -> list[dict[str, float]]:
        """Changes to a fit that may suit the logs better, though a search from it would not find them."""
        return []

    def refined(self, times: int) -> Self:
        """The same, with physics steps that are so many times shorter."""
        other = copy.copy(self)
        other.model = copy.copy(self.model)
        other.model.opt.timestep /= times
        return other

    def clock(self, ahead: float) -> np.ndarray:
        """The times of the physics steps, until `ahead` seconds past a segment's end."""
        step = self.model.opt.timestep
        return np.arange(-round(self.run_up / step), math.ceil((END + ahead) / step) + 1) * step

    def sample(self, values: Values, segments: Sequence[Segment], times: np.ndarray, rough: bool = False) -> np.ndarray:
        """What sensors would have logged at `times` `[segment, sample, channel]`.

        Where each delay falls between two physics steps makes ripples, in which a search can stick. A `rough`
        simulation has none between the two: it runs as late as the readings, and poses are taken from further on.
        """
        lag = values.get("sensor_delay", np.zeros(1))
        delay = {"command_delay": values.get("command_delay", 0) + lag * rough}
        ahead = np.outer(lag, [rough - channel.late for channel in self.channels])
        clock = self.clock(ahead.max())
        physical = {name: each for name, each in {**values, **delay}.items() if name != "sensor_delay"}
        # Candidates that differ only in the sensor's delay share a simulation.
        unlike, like = np.unique(np.broadcast_arrays(*physical.values()), axis=1, return_inverse=True)
        trace = self.simulate(dict(zip(physical, unlike, strict=True)), segments, clock)[like]
        steps = ((np.nan_to_num(times) + ahead[:, None, None] - clock[0]) / (clock[1] - clock[0])).clip(0)
        whole = steps.astype(int).clip(max=len(clock) - 2)
        earlier, later = (np.take_along_axis(trace, index, 2) for index in (whole, whole + 1))
        return earlier + (steps - whole) * (later - earlier)

    def roll_out(
        self,
        fields: Fields,
        state: tuple[np.ndarray, np.ndarray],
        controls: np.ndarray,
        read: Callable[[np.ndarray, np.ndarray], np.ndarray],
        feedback: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray] = lambda controls, qpos, qvel: controls,
    ) -> np.ndarray:
        """One world for each candidate and segment, all stepped together.

        `fields` have a row for each candidate, and the `state`, qpos and qvel, for each segment. `controls` are
        `[candidate, segment, step, actuator]`, and `read` turns the state of all worlds into a row for each.
        A controller's `feedback` turns a step's controls, with that state, into what the actuators get.
        """
        candidates, segments, steps, _ = controls.shape
        backend = BatchBackend(
            self.model, candidates * segments, {name: each.repeat(segments, 0) for name, each in fields.items()}
        )
        qpos, qvel, ctrl = backend.batch.qpos, backend.batch.qvel, backend.batch.ctrl
        qpos[:], qvel[:] = (np.tile(each, (candidates, 1)) for each in state)
        trace = [read(qpos, qvel)]
        for step in range(steps):
            ctrl[:] = feedback(controls[:, :, step].reshape(len(ctrl), -1), qpos, qvel)
            backend.step(1)
            trace.append(read(qpos, qvel))
        return np.stack(trace, 1).reshape(candidates, segments, steps + 1, -1)


def mean_where(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Over the samples of a mask, or 0 where it has none."""
    return np.where(known, values, 0).sum(-2, keepdims=True) / known.sum(-2, keepdims=True).clip(1)
