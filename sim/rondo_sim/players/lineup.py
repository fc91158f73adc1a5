"""From what a user names for a side to the player that takes it."""

from typing import Literal

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_sim.environment import BLUE, Environment
from rondo_sim.players import Player
from rondo_sim.players.evader import ScriptedEvader
from rondo_sim.players.exported import BatchedPolicy, GuardedPolicy
from rondo_sim.players.pursuers import ScriptedPursuers
from rondo_sim.players.simple import Idle, Wanderer

Side = PolicyFile | Literal["scripted", "random", "none"]


def field(side: Side, env: Environment, team: int, guarded: bool = False) -> Player:
    if side == "scripted":
        return ScriptedPursuers(env) if team == BLUE else ScriptedEvader(env)
    if side == "random":
        return Wanderer(env, team)
    if side == "none":
        return Idle(env, team)
    side.require_robot(env.robot.name)
    if side.spec.control_rate != env.robot.control_rate:
        raise RondoError(
            f"{side.path} runs at {side.spec.control_rate:g} Hz, and the robot at {env.robot.control_rate:g} Hz; "
            "train it again"
        )
    return (GuardedPolicy if guarded else BatchedPolicy)(env, team, side)
