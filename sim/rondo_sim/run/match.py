"""A logged match in one world. Policy files run as they do onboard: one controller and guard to a robot.

A swarm's run in one batch instead, and only its poses, events and beliefs are logged.
"""

import logging
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from rondo_core.controller import Decision
from rondo_core.log.format import SWARM_ROBOTS, Entrant, Event, MatchInfo, Winner
from rondo_core.log.writer import LogWriter
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BLUE, RED
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, Outcome, seed_for
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.exported import GuardedPolicy
from rondo_sim.players.lineup import Side, field, line_up, name_of
from rondo_sim.run.restart import RemindedPolicy, Restarted, Start
from rondo_sim.sensors.camera.record import record
from rondo_sim.tasks.custom.graph import rules_graph
from rondo_sim.tasks.task import Player

WINNERS: dict[int, Winner] = {1: "blue", 0: "draw", -1: "red"}

logger = logging.getLogger(__name__)


def winner(scenario: Scenario, result: int) -> Winner:
    return "nobody" if result < 0 and not (scenario.teams[RED] or scenario.task.sides_alike) else WINNERS[result]


@torch.inference_mode()
def play(
    scenario: Scenario,
    policy: Side,
    opponent: Side,
    seconds: float,
    seed: int,
    compute: Compute,
    path: Path,
    start: Start | None = None,
) -> list[Event]:
    """Play episode after episode for `seconds` of simulated time, each from any `start`; returns how each ended."""
    scenario, (blue, red) = line_up(scenario, policy, opponent)
    if start:
        env: Environment = Restarted(scenario, seed_for("match", seed), compute, start)
    else:
        env = Environment(scenario, 1, seed_for("match", seed), compute, rewarded=False)
    swarm = sum(scenario.teams) > SWARM_ROBOTS
    players = [field(side, env, team, guarded=not swarm) for team, side in enumerate((blue, red))]
    for team, side in enumerate((blue, red)):
        if start and isinstance(players[team], GuardedPolicy) and isinstance(side, PolicyFile):
            players[team] = RemindedPolicy(env, team, side, start)
    endings: list[Event] = []
    outcome, last_step = None, max(1, round(seconds / env.period))
    with LogWriter(path, _describe(env, (blue, red), seed)) as log:
        for step in tqdm(range(last_step + 1), "Match", leave=False, unit="step", delay=2, disable=None):
            time = round(step * env.period * 1e9)
            running = outcome is None or not outcome.ended[0]
            if env.fresh[0] and step == last_step:
                break
            events = _events(env, outcome, stopping=step == last_step)
            _log_state(log, env, time, swarm)
            for event in events:
                log.event(time, event)
            endings += [event for event in events if event.kind == "end"]
            env.task.record(log, time)

            commands = [player.act() for player in players]
            for team in (BLUE, RED) if running and not swarm else ():
                _log_decisions(log, env, time, team, players[team], commands[team])
            outcome = env.step(*commands)
            if running and outcome.diverged[0] and step < last_step:
                logger.warning("The physics diverged at %.1f s, so that episode has no result.", time / 1e9)
                endings.append(Event(kind="end"))
                log.event(round((step + 1) * env.period * 1e9), endings[-1])
    return endings


def _describe(env: Environment, sides: tuple[Side, Side], seed: int) -> MatchInfo:
    scenario, names = env.scenario, env.simulation.scene.names
    robots = tuple(
        Entrant(
            name=name,
            team=team,
            radius=body.radius,
            model=body.name,
            joints=tuple(body.drive.stance),
            holonomic=body.holonomic,
            **_credit(side),
        )
        for team, side in enumerate(sides)
        for name, body in zip(names[env.teams[team]], env.fleets[team].robots, strict=True)
    )
    return MatchInfo(
        source="simulation",
        game=scenario.game,
        rules_graph=rules_graph(scenario),
        arena=env.simulation.floor_plans.arena(0),
        robots=robots,
        control_rate=env.robot.control_rate,
        recipe=scenario.model_dump(mode="json"),
        seed=seed,
    )


def _credit(side: Side) -> dict[str, Any]:
    return {"player": name_of(side), "policy_sha256": side.sha256 if isinstance(side, PolicyFile) else None}


def _log_state(log: LogWriter, env: Environment, time: int, swarm: bool) -> None:
    state, scene = env.state, env.simulation.scene
    bodies, robots = len(scene.bodies), len(scene.names)
    places, yaws = state.position[0].cpu().numpy(), state.heading[0].angle().cpu().numpy()
    level = env.simulation.embodiment.stays_level
    poses = _on_the_floor(places, yaws) if level else env.simulation.poses()[0, :bodies].cpu().numpy()
    if swarm:
        log.poses("robots", time, poses[:robots])
    for index in range(robots if swarm else 0, bodies):
        x, y, z, *orientation = poses[index].tolist()
        log.pose(scene.bodies[index], time, x, y, 0.0, z=z, orientation=orientation)
    if state.posture:
        for name, angles in zip(scene.names, state.posture.angles[0].tolist(), strict=True):
            log.joints(name, time, env.robot.drive.names, angles)
    if env.fresh[0]:
        _log_obstacles(log, env, time, swarm)


def _log_obstacles(log: LogWriter, env: Environment, time: int, swarm: bool) -> None:
    places = env.state.obstacles[0].cpu().numpy()
    if swarm:
        log.poses("obstacles", time, _on_the_floor(places, np.zeros(len(places))))
    else:
        for name, place in zip(env.scenario.arena.obstacle_names, places.tolist(), strict=True):
            log.pose(name, time, place.real, place.imag, 0.0)


def _on_the_floor(places: np.ndarray, yaws: np.ndarray) -> np.ndarray:
    """`[body, 7]`, as `LogWriter.poses` takes them."""
    zero, half = np.zeros(len(places)), yaws.astype(float) / 2
    return np.stack([places.real, places.imag, zero, np.cos(half), zero, zero, np.sin(half)], 1)


def _log_decisions(log: LogWriter, env: Environment, time: int, team: int, player: Player, sent: Tensor) -> None:
    """Of the robots still in play. What the captured and the failed decide is never played."""
    members = env.teams[team]
    scripted = [Decision({}, command) for command in sent[0].cpu().numpy()]
    decisions = player.decisions if isinstance(player, GuardedPolicy) else scripted
    names, alive = env.simulation.scene.names[members], env.alive[0, members].tolist()
    for name, decision in compress(zip(names, decisions, strict=True), alive):
        log.decision(name, time, decision)


def _events(env: Environment, outcome: Outcome | None, stopping: bool) -> list[Event]:
    if outcome is None or env.fresh[0]:
        scenery = record(env.cameras.scenery, 0) if env.cameras else None
        return [Event(kind="start", scenery=scenery), *(env.earlier_events if isinstance(env, Restarted) else ())]
    failed = compress(env.simulation.scene.names, outcome.failed[0].tolist())
    events = [*(Event(kind="failure", robots=(name,)) for name in failed), *env.task.events(0)]
    if outcome.ended[0]:
        events.append(Event(kind="end", winner=winner(env.scenario, int(outcome.result[0]))))
    elif stopping:
        events.append(Event(kind="end"))
    return events
