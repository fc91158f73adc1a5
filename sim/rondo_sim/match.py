"""A logged match in one world. Policy files run as they do onboard: one controller and guard to a robot."""

from pathlib import Path
from typing import Any

import torch

from rondo_core.controller import Decision
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_sim.backends import Compute
from rondo_sim.environment import BLUE, RED, Environment, Outcome, seed_for
from rondo_sim.players.exported import GuardedPolicy
from rondo_sim.players.lineup import Side, field
from rondo_sim.scenario import Scenario


@torch.inference_mode()
def play(
    scenario: Scenario, blue: Side, red: Side, seconds: float, seed: int, compute: Compute, path: Path
) -> list[Event]:
    """Play episode after episode for `seconds` of simulated time; returns how each one ended."""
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
    return {"player": side} if isinstance(side, str) else {"player": side.path.name, "policy_sha256": side.sha256}


def _log_poses(log: LogWriter, env: Environment, time: int) -> None:
    state = env.state
    robots = zip(state.position[0].tolist(), state.heading[0].angle().tolist(), strict=True)
    for name, (position, yaw) in zip(env.simulation.scene.names, robots, strict=True):
        log.pose(name, time, position.real, position.imag, yaw)
    if env.fresh[0]:
        for name, position in zip(env.scenario.arena.obstacle_names, state.obstacles[0].tolist(), strict=True):
            log.pose(name, time, position.real, position.imag, 0.0)


def _events(env: Environment, outcome: Outcome | None, stopping: bool) -> list[Event]:
    if outcome is None or env.fresh[0]:
        cut_short = [Event(kind="end")] if outcome is not None and outcome.diverged[0] else []
        return [*cut_short, Event(kind="start")]
    blues, reds = (env.simulation.scene.names[members] for members in env.teams)
    caught, captors = outcome.captures[0].max(0)
    events = [Event(kind="capture", robots=(blues[captors[i]], reds[i])) for i in caught.nonzero()[:, 0].tolist()]
    if outcome.ended[0]:
        events.append(Event(kind="end", winner="blue" if outcome.won[0] else "red"))
    elif stopping:
        events.append(Event(kind="end"))
    return events
