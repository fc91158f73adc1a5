"""The interface of a sensor, which is also all that a lab's own needs."""

from collections.abc import Callable
from typing import ClassVar

import torch
from torch import Tensor

from rondo_core.readings import Readings, Signal
from rondo_sim.common.custom_code import checked
from rondo_sim.common.delay_line import DelayLine
from rondo_sim.world.state import TrueScene
from rondo_sim.world.world import World


class Sensor:
    """Something that every robot reads. Derive from this, name it and its columns, and write `measure`.

    A sensor with another kind of noise, or with several readings, writes `update` and `read` instead.
    """

    name: ClassVar[str]
    """Of its reading: an input of the policy file, a key of a hardware profile, and a topic of the log."""
    columns: ClassVar[tuple[str, ...]]
    unit: ClassVar[str] = "1"
    noise: ClassVar[float] = 0.0
    """A standard deviation."""
    delay: ClassVar[tuple[float, float]] = (0.0, 0.0)
    """In seconds. Each robot draws its own."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._line: DelayLine | None = None

    @classmethod
    def signal(cls) -> Signal:
        size = len(cls.columns)
        return Signal(name=cls.name, shape=(size,), unit=(cls.unit,) * size, columns=tuple(cls.columns))

    def measure(self, scene: TrueScene) -> Tensor:
        """The exact values, `[world, robot, column]`: blue's robots, and then red's."""
        raise NotImplementedError(f"{type(self).__name__} needs a method measure(self, scene)")

    def update(self, placed: Tensor) -> None:
        """Once a control step. The mask `placed` `[world, body or 1]` is of bodies just put in place."""
        world, (least, most) = self.world, self.delay
        shape = (*world.alive.shape, len(self.columns))
        self._exact = checked(self.measure, [shape], world.scene())
        if self._line is None:
            self._line = DelayLine(self._exact, world.period, most)
            self._delays = least + (most - least) * self._draw(torch.rand, (*shape[:2], 1))
        late = self._line.pass_through(self._exact, self._delays, world.newcomers[..., None])
        self._noisy = late + self.noise * self._draw(torch.randn, shape)

    def read(self, team: int, noisy: bool) -> Readings:
        """What the team's robots get, each `[world, robot, ...]`; unless `noisy`, what a teacher is told instead."""
        return {self.name: (self._noisy if noisy else self._exact)[:, self.world.teams[team]]}

    def _draw(self, distribution: Callable[..., Tensor], shape: tuple[int, ...]) -> Tensor:
        return distribution(shape, generator=self.world.generator, device=self.world.device)
