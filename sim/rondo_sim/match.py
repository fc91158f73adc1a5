"""A logged match in one world. Policy files run as they do onboard: one controller and guard to a robot."""

from pathlib import Path
from typing import Any, Literal

import torch

from rondo_core.controller import Decision
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BLUE, RED, Team
from rondo_sim.backends import Compute
from rondo_sim.environment import Environment, Outcome, seed_for
from rondo_sim.players.exported import GuardedPolicy
from rondo_sim.players.lineup import Side, field, line_up, name_of
from rondo_sim.scenario import Scenario

WINNERS: dict[int, Team | Literal["draw"]] = {1: "blue", 0: "draw", -1: "red"}


@torch.inference_mode()
def play(
    scenario: Scenario, policy: Side, opponent: Side, seconds: float, seed: int, compute: Compute, path: Path
) -> list[Event]:
    """Play episode after episode for `seconds` of simulated time; returns how each one ended."""
    scenario, (blue, red) = line_up(scenario, policy, opponent)
    env = Environment(scenario, 1, seed_for("match", seed), compute)
    players = field(blue, env, BLUE, guarded=True), field(red, env, RED, guarded=True)
    names = env.simulation.scene.names
    info = MatchInfo(
        source="simulation",
        game=scenario.game,
        arena=scenario.arena,
        robots=tuple(
            Entrant(name=name, team=team, radius=env.robot.radius, **_credit(side))
            for team, side in enumerate((blue, red))
            for name in names[env.teams[team]]
        ),
        control_rate=env.robot.control_rate,
        recipe=scenario.model_dump(mode="json"),
        seed=seed,
    )
    endings: list[Event] = []
    outcome, last_step = None, max(1, round(seconds / env.period))
    with LogWriter(path, info) as log:
        for step in range(last_step + 1):
            time = round(step * env.period * 1e9)
            running = outcome is None or not outcome.ended[0]
            if env.fresh[0] and step == last_step:
                break
            events = _events(env, outcome, stopping=step == last_step)
            _log_poses(log, env, time)
            for event in events:
                log.event(time, event)
            endings += [event for event in events if event.kind == "end"]

            commands = [player.act() for player in players]
            for members, player, twists in zip(env.teams, players, commands, strict=True) if running else ():
                scripted = [Decision({}, twist) for twist in twists[0].cpu().numpy()]
                decisions = player.decisions if isinstance(player, GuardedPolicy) else scripted
                for name, decision in zip(names[members], decisions, strict=True):
                    log.decision(name, time, decision)
            outcome = env.step(*commands)
    return endings


def _credit(side: Side) -> dict[str, Any]:
    return {"player": name_of(side), "policy_sha256": side.sha256 if isinstance(side, PolicyFile) else None}


def _log_poses(log: LogWriter, env: Environment, time: int) -> None:
    state = env.state
    bodies = zip(state.position[0].tolist(), state.heading[0].angle().tolist(), strict=True)
    for name, (position, yaw) in zip(env.simulation.scene.bodies, bodies, strict=True):
        log.pose(name, time, position.real, position.imag, yaw)
    if env.fresh[0]:
        for name, position in zip(env.scenario.arena.obstacle_names, state.obstacles[0].tolist(), strict=True):
            log.pose(name, time, position.real, position.imag, 0.0)


def _events(env: Environment, outcome: Outcome | None, stopping: bool) -> list[Event]:
    if outcome is None or env.fresh[0]:
        cut_short = [Event(kind="end")] if outcome is not None and outcome.diverged[0] else []
        return [*cut_short, Event(kind="start")]
    events = env.game.events(0)
    if outcome.ended[0]:
        events.append(Event(kind="end", winner=WINNERS[int(outcome.result[0])]))
    elif stopping:
        events.append(Event(kind="end"))
    return events
