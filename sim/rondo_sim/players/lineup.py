"""From what a user names for a side to the player that takes it."""

from pathlib import Path
from typing import Literal, Protocol, get_args

from torch import Tensor

from rondo_core.code_names import names_code
from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile, PolicySpec
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED, TEAM_NAMES
from rondo_sim.config.consistency import require_lidars
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.env.team_interface import TeamInterface
from rondo_sim.players.custom import CustomController, CustomPlayer
from rondo_sim.players.exported import BatchedPolicy, GuardedPolicy
from rondo_sim.players.simple import Idle, Wanderer
from rondo_sim.players.varied import Varied
from rondo_sim.players.walking import SkillLoader, Walking, exported_skill
from rondo_sim.tasks.style import Style
from rondo_sim.tasks.task import Player


class Unexported(Protocol):
    """A trained policy that makes its own player."""

    @property
    def path(self) -> Path: ...

    @property
    def spec(self) -> PolicySpec: ...

    def player(self, env: Environment, team: int) -> Player: ...


BuiltIn = Literal["scripted", "varied", "random", "none"]
BUILT_IN: tuple[BuiltIn, ...] = get_args(BuiltIn)
Coded = BuiltIn | CustomController
"""A player that is written, not trained."""
Side = PolicyFile | Unexported | Coded


def is_coded(name: str) -> bool:
    return name in BUILT_IN or names_code(name)


def coded(name: str) -> Coded:
    """It may import the user's code, so `name` must never come from a policy, a log or a checkpoint."""
    return next((player for player in BUILT_IN if player == name), None) or CustomController.load(name)


def name_of(side: Side) -> str:
    return Path(side if isinstance(side, str) else side.path).name


def line_up(scenario: Scenario, policy: Side, opponent: Side) -> tuple[Scenario, tuple[Side, Side]]:
    """The game as these two play it, and who is blue and who red. In soccer, `none` leaves red's goal empty."""
    if scenario.side == RED:
        if scenario.task.sides_alike and opponent == "none":
            raise RondoError("only red's goal can be left empty; set team to blue")
        return scenario, (opponent, policy)
    if scenario.task.sides_alike and (opponent == "none" or not scenario.teams[RED]):
        return scenario.model_copy(update={"teams": (scenario.teams[BLUE], 0)}), (policy, "none")
    return scenario, (policy, opponent)


def require_fit(path: Path, spec: PolicySpec, env: Environment, team: int) -> None:
    """Refuse a policy that was not made for this place in this game."""
    for shirt, robot in enumerate(env.fleets[team].robots):
        spec.for_shirt(shirt).require_robot(robot.name, path)
    require_game(path, spec, env, team)
    spec.require_senses(env.scenario.area, team, path)


def require_game(path: Path, spec: PolicySpec, env: Environment, team: int) -> None:
    """The same, whatever the bodies and their poses' source."""
    spec.require_place(env.scenario.game.name, TEAM_NAMES[team], env.robot.control_rate, path)
    if scan := spec.scan:
        if scan not in env.scenario.sensor_signals:
            raise RondoError(f"{path} reads a lidar; set sensors.lidar.sectors to {scan.shape[0]}")
        require_lidars(env.scenario, team)
    if spec.camera and not env.cameras:
        raise RondoError(f"{path} plays from a camera; name a recipe that has `camera`, for the room and the looks")
    if spec.camera and spec.camera.size != env.rig(team, spec.camera).camera.size:
        raise RondoError(f"{path} reads frames of another size; set camera.size to {list(spec.camera.size)}")


class _Steering:
    """Each robot plays as it would in a team of its own kind."""

    def __init__(self, kind: BuiltIn, env: Environment, team: int) -> None:
        self._fleet = env.fleets[team]
        self._players = {robot: _built_in(kind, env, team, robot) for robot in self._fleet.kinds}

    def act(self) -> Tensor:
        return self._fleet.slowed(self._fleet.each(lambda robot: self._players[robot].act()))


def _built_in(kind: BuiltIn, env: Environment, team: int, robot: Robot) -> Player:
    if kind == "random":
        return Wanderer(env, team, robot)
    style = Style(env, varied=True)
    player = (env.task.styled(team, robot, style) if kind == "varied" else None) or env.task.scripted(team, robot)
    if player is None:
        raise RondoError(f"{env.scenario.game.name} has no scripted player; name a policy")
    return Varied(player, style) if kind == "varied" else player


def steering(kind: Coded, env: Environment, team: int) -> Player:
    """A player of twists, which reads from motion capture."""
    if not env.task.has_arena:
        raise RondoError(f"{env.scenario.game.name} has no scripted player, nor any other of twists; name a policy")
    if isinstance(kind, CustomController):
        return CustomPlayer(kind, TeamInterface(env, team, cameras=False), twists_only=True)
    return _Steering(kind, env, team)


def field(
    side: Side, env: Environment, team: int, guarded: bool = False, skill: SkillLoader = exported_skill
) -> Player:
    if side == "none" or not env.scenario.teams[team]:
        return Idle(env, team)
    if isinstance(side, CustomController):
        return CustomPlayer(side, TeamInterface(env, team))
    if isinstance(side, str):
        twists = steering(side, env, team)
        return twists if env.robot.drive.takes_twists else Walking(env, team, twists, skill)
    require_fit(side.path, side.spec, env, team)
    if isinstance(side, PolicyFile):
        return (GuardedPolicy if guarded else BatchedPolicy)(env, team, side)
    return side.player(env, team)
