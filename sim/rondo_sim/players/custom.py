"""A lab's own controller: a Python callable from readings to commands."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.importing import import_named, line_in, source_of, traced
from rondo_core.readings import TWIST
from rondo_sim.env.environment import by_robot
from rondo_sim.env.team_interface import TeamInterface
from rondo_sim.players.walking import Walking
from rondo_sim.tasks.task import Player

FRESH = "fresh"
_lent: dict[str, "CustomController"] = {}


class CustomController(str):
    """A player's name, like `scripted`, that carries its code. A plain string from a file never becomes one unasked."""

    target: Callable[..., Any]
    """It takes the readings; or it is a class, whose instances do."""

    def __new__(cls, name: str, target: Callable[..., Any]) -> "CustomController":
        self = super().__new__(cls, name)
        self.target = target
        return self

    @staticmethod
    def of(target: Callable[..., Any]) -> "CustomController":
        named = target if hasattr(target, "__name__") else type(target)
        module, name = (re.sub(r"[^\w.]", "", getattr(named, key, "")) for key in ("__module__", "__name__"))
        return CustomController(f"{module}:{name}", target)

    @staticmethod
    def load(name: str) -> "CustomController":
        """This runs the code that `name` points to, so the name must be the user's own word."""
        if name in _lent:
            return _lent[name]
        return CustomController(name, import_named(name, "controller"))


@contextmanager
def lending(controllers: Iterable[CustomController]) -> Iterator[None]:
    """A recipe holds only names. Within the block, `load` finds these by theirs, though no import would."""
    before = dict(_lent)
    _lent.update({str(each): each for each in controllers})
    try:
        yield
    finally:
        _lent.clear()
        _lent.update(before)


class CustomPlayer:
    """One call a step, for every robot of the team in every world."""

    def __init__(self, controller: CustomController, seat: TeamInterface, twists_only: bool = False) -> None:
        """On legs it gives joint targets, or twists for the shipped walker. `twists_only` passes twists on."""
        self._seat, env = seat, seat.env
        self._call: Any = controller.target
        self._name, self._file, self._line = str(controller), *source_of(controller.target)
        if inspect.isclass(controller.target):
            with traced(self._name, self._file):
                self._call = self._call()
        self._columns = [env.robot.drive.command.columns]
        if not env.robot.drive.takes_twists:
            self._columns = [TWIST.columns] if twists_only else [*self._columns, TWIST.columns]
        self._twists_only, self._twists = twists_only, _Held()
        self._walking: Player | None = None

    def act(self) -> Tensor:
        seat, env = self._seat, self._seat.env
        commands = torch.from_numpy(self._commands()).to(env.device).unflatten(0, (env.worlds, -1))
        if commands.shape[-1] == seat.low.shape[-1]:
            return seat.limited(commands)
        self._twists.commands = env.robot.drive.feasible(commands)
        if self._twists_only:
            return self._twists.commands
        self._walking = self._walking or Walking(env, seat.team, self._twists)
        return self._walking.act()

    def _readings(self) -> dict[str, np.ndarray]:
        """Copies, which the controller may keep or change."""
        readings = self._seat.readings() | {FRESH: self._seat.env.newcomers[:, self._seat.members]}
        return {name: values.cpu().numpy().copy() for name, values in by_robot(readings).items()}

    def _commands(self) -> np.ndarray:
        readings, playing = self._readings(), self._seat.env.alive[:, self._seat.members].flatten().cpu().numpy()
        with traced(self._name, self._file):
            returned = self._call(readings)
        expected = " or ".join(f"{(len(playing), len(each))}, with columns {', '.join(each)}" for each in self._columns)
        try:
            commands = np.array(returned, np.float32)
        except (TypeError, ValueError, RuntimeError):
            commands = np.zeros((), np.float32)
        if commands.shape not in [(len(playing), len(each)) for each in self._columns]:
            received = f"the shape {commands.shape}" if commands.ndim else f"a {type(returned).__name__}"
            raise self._fault(f"returned {received}; it should return an array of a row for each robot: {expected}")
        commands[~playing] = 0
        if not (finite := np.isfinite(commands).all(1)).all():
            row = int(finite.argmin())
            raise self._fault(f"returned {commands[row].tolist()} in row {row}; commands must be finite{self._cause()}")
        return commands

    def _cause(self) -> str:
        """Call it once more, with numpy set to stop where a NaN or an infinity is made."""
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"), redirect_stdout(sys.stderr):
                self._call(self._readings())
        except Exception as error:
            if isinstance(error, FloatingPointError) and (line := line_in(self._file, error)):
                return f", and on line {line} numpy finds: {error}"
        return ""

    def _fault(self, message: str) -> RondoError:
        where = f"{self._file}, line {self._line}: " if self._file else ""
        return RondoError(f"{where}the controller {self._name.rpartition(':')[2]} {message}")


class _Held:
    commands: Tensor

    def act(self) -> Tensor:
        return self.commands
