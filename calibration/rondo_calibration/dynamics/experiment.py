"""One kind of motion in the logs, and the simulation that is held against it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from rondo_calibration.dynamics.parameters import Parameter
from rondo_calibration.dynamics.records import Series
from rondo_calibration.dynamics.segments import END, Segment
from rondo_sim.backends.batch import BatchBackend
from rondo_sim.plant import Fields

Values = Mapping[str, np.ndarray]
"""For each parameter, the value of each candidate."""


@dataclass(frozen=True)
class Channel:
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
    model: mujoco.MjModel
    parameters: tuple[Parameter, ...]
    channels: tuple[Channel, ...]
    measures: tuple[Measure, ...]
    segments: list[Segment]
    blind: dict[str, Blind]
    lead: float
    """A segment is measured from this long before its moment, in seconds."""
    run_up: float
    """And simulated from this long before it, so that the state in which it is begun no longer matters."""
    most: int
    """Segments. More would take long, and add little."""

    @abstractmethod
    def simulate(self, values: Values, segments: Sequence[Segment]) -> np.ndarray:
        """The channels at each of `clock`."""

    def align(self, simulated: np.ndarray, measured: np.ndarray, times: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Move each simulation to the start that best suits the samples of the mask `known`."""
        return simulated + mean_where(measured - simulated, known)

    def rivals(self, values: Mapping[str, float]) -> list[dict[str, float]]:
        """Changes to a fit that may suit the logs better, though a search from it would not find them."""
        return []

    @property
    def clock(self) -> np.ndarray:
        step, ahead = self.model.opt.timestep, sum(p.bounds[1] for p in self.parameters if p.name == "sensor_delay")
        return np.arange(-round(self.run_up / step), math.ceil((END + ahead) / step) + 1) * step

    def sample(self, values: Values, segments: Sequence[Segment], times: np.ndarray, rough: bool = False) -> np.ndarray:
        """What sensors would have logged at `times` `[segment, sample, channel]`.

        Where each delay falls between two physics steps makes ripples, in which a search can stick. A `rough`
        simulation has none between the two: it runs as late as the readings, and poses are taken from further on.
        """
        lag = values.get("sensor_delay", np.zeros(1))
        delay = {"command_delay": values.get("command_delay", 0) + lag * rough}
        trace, clock = self.simulate({**values, **delay}, segments), self.clock
        ahead = np.outer(lag, [rough - channel.late for channel in self.channels])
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
    ) -> np.ndarray:
        """One world for each candidate and segment, all stepped together.

        `fields` have a row for each candidate, and the `state`, qpos and qvel, for each segment. `controls` are
        `[candidate, segment, step, actuator]`, and `read` turns the state of all worlds into a row for each.
        """
        candidates, segments, steps, _ = controls.shape
        backend = BatchBackend(
            self.model, candidates * segments, {name: each.repeat(segments, 0) for name, each in fields.items()}
        )
        qpos, qvel, ctrl = backend.batch.qpos, backend.batch.qvel, backend.batch.ctrl
        qpos[:], qvel[:] = (np.tile(each, (candidates, 1)) for each in state)
        trace = [read(qpos, qvel)]
        for step in range(steps):
            ctrl[:] = controls[:, :, step].reshape(ctrl.shape)
            backend.step(1)
            trace.append(read(qpos, qvel))
        return np.stack(trace, 1).reshape(candidates, segments, steps + 1, -1)

    def delayed(self, commands: Series, delay: float) -> np.ndarray:
        """`[step, column]`: the mean of the held commands over each physics step, which is smooth in the delay."""
        times, values, edges = commands.times, commands.values, self.clock - delay
        sums = np.cumsum(values[:-1] * np.diff(times)[:, None], 0)
        last = (np.searchsorted(times, edges, side="right") - 1).clip(0)
        integral = np.pad(sums, ((1, 0), (0, 0)))[last] + (edges - times[last])[:, None] * values[last]
        return np.diff(integral, axis=0) / self.model.opt.timestep


def mean_where(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Over the samples of a mask, or 0 where it has none."""
    return np.where(known, values, 0).sum(-2, keepdims=True) / known.sum(-2, keepdims=True).clip(1)
