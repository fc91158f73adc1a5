"""Who plays against the learner in each world."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_policies import ranks
from rondo_policies.helm import Helm
from rondo_policies.league.pool import Pool
from rondo_policies.policy import Policy
from rondo_policies.settings import League
from rondo_policies.trained import Trained, nearest_skill
from rondo_policies.view import KEEP, TeamView
from rondo_sim.environment import Environment
from rondo_sim.players import Player
from rondo_sim.players.lineup import Coded, field

BOUT_EPISODES = 2
"""A member of the pool holds a court for this many times the longest episode."""


@dataclass
class Court:
    """Some worlds, and the one opponent that plays in them all."""

    worlds: Tensor
    rows: Tensor
    """Of their robots, in a `TeamView`."""
    name: str | None = None
    """None for the latest policy, which is no member of the pool."""
    opponent: Policy | Coded = "none"
    state: Tensor | None = None
    since: float = 0
    until: float = math.inf
    """In control steps."""


class Fixtures:
    """Gives the opposing team's commands. Features and barrier are computed once, and only the networks per court."""

    def __init__(self, env: Environment, team: int, settings: League, pool: Pool, latest: Policy, mirror: bool) -> None:
        """`team` is the opposing one. With `mirror`, the learner itself plays, and learns from, the latest's side."""
        self._env, self._team, self._pool, self.tick = env, team, pool, 0
        self._views: dict[Helm, TeamView] = {}
        self._widths = {latest.helm: latest.students[0].actions}
        """Of an action under each helm. A humanoid without a camera has no head to turn."""
        self._players: dict[Coded, Player] = {}
        self._courts: list[Court] = []
        # Shuffled, so that teachers and students meet the same mix.
        shares = [round(share * env.worlds) for share in (settings.latest, settings.latest + settings.pool)]
        newest, pooled, self.fixed = torch.randperm(env.worlds, device=env.device).tensor_split(shares)
        if (settings.latest and not len(newest)) or (settings.pool and not len(pooled)):
            count = f"{env.worlds}" + " on each rank" * (ranks.count() > 1)
            raise RondoError(f"training.worlds: {count} are too few for the shares in training.league; raise it")
        self.kinds = torch.zeros(env.worlds, 2, device=env.device)
        """`[world, 2]`: whether it plays the latest policy, and whether the pool."""
        self.kinds[newest, 0] = self.kinds[pooled, 1] = 1

        self.mirrored = newest if mirror else newest[:0]
        self.mirror_rows = self._rows(self.mirrored)
        self.mirror = self._view(latest.helm) if len(self.mirrored) else None
        if not mirror:
            for court in self._open_courts(newest, 1):
                self._seat(court, None, latest)

        if not settings.opponents:
            raise RondoError("training.league.opponents is empty; add `scripted`, or a policy")
        members = [(name, pool.enter(name)) for name in settings.opponents]
        self._stand_in = members[0]
        for court, (name, member) in zip(self._open_courts(self.fixed, len(members)), members, strict=False):
            self._seat(court, name, member)
        self._rotating = self._open_courts(pooled, settings.courts)
        for court in self._rotating:
            court.until = 0
        self._court_of = {world: court for court in self._courts for world in court.worlds.tolist()}

    def rotate(self) -> None:
        """Give each court whose bout is over to a newly drawn member. Episodes under way play on, unscored."""
        for index, court in enumerate(self._rotating):
            if self.tick >= court.until:
                stagger = index / len(self._rotating) if self.tick == 0 else 0
                court.since, court.until = self.tick, self.tick + (BOUT_EPISODES - stagger) * self._env.max_steps
                self._seat(court, *(self._pool.draw() or self._stand_in))
        helms = {court.opponent.helm for court in self._courts if isinstance(court.opponent, Policy)}
        self._views = {helm: view for helm, view in self._views.items() if helm in helms or view is self.mirror}

    def opponent_of(self, world: int, began: int) -> str | None:
        """Whom an episode counts against. One that began too late to run its full length counts against nobody,
        or quick results would weigh more than slow ones."""
        court = self._court_of.get(world)
        return court.name if court and court.since <= began <= court.until - self._env.max_steps else None

    def observe(self) -> None:
        self.tick += 1
        for view in self._views.values():
            view.observe()

    def act(self, mirrored: Tensor) -> Tensor:
        """Commands `[world, robot, ...]`, given the learner's actions for the rows of the mirrored worlds."""
        env, size = self._env, self._env.scenario.teams[self._team]
        commands = mirrored.new_zeros(env.worlds, size, len(env.robot.drive.command.columns))
        for kind, player in self._players.items():
            if courts := [court.worlds for court in self._courts if court.opponent == kind]:
                worlds = torch.cat(courts)
                commands[worlds] = player.act()[worlds]
        for helm, view in self._views.items():
            actions, played = mirrored.new_zeros(env.worlds * size, self._widths[helm]), []
            if view is self.mirror:
                actions[self.mirror_rows] = mirrored
                played.append(self.mirrored)
            for court in self._courts:
                if isinstance(court.opponent, Policy) and court.opponent.helm == helm and court.state is not None:
                    parts = {name: values.index_select(0, court.rows) for name, values in view.parts.items()}
                    actions[court.rows], court.state = court.opponent.act(parts, court.state, parts[KEEP])
                    played.append(court.worlds)
            worlds = torch.cat(played)
            commands[worlds] = view.commands(actions)[worlds]
        return commands

    def _open_courts(self, worlds: Tensor, count: int) -> list[Court]:
        courts = [Court(share, self._rows(share)) for share in worlds.tensor_split(count) if len(share)]
        self._courts += courts
        return courts

    def _seat(self, court: Court, name: str | None, member: Trained | Policy | Coded) -> None:
        env = self._env
        court.name = name
        if isinstance(member, str) or not len(court.rows):
            court.opponent = kind = member if isinstance(member, str) else "none"
            self._players[kind] = self._players.get(kind) or field(kind, env, self._team, skill=nearest_skill)
        else:
            court.opponent = policy = (member.policy if isinstance(member, Trained) else member).to(env.device)
            court.state = torch.zeros(len(court.rows), policy.state_size, device=env.device)
            self._widths[policy.helm] = policy.students[0].actions
            self._view(policy.helm)

    def _view(self, helm: Helm) -> TeamView:
        if helm not in self._views:
            self._views[helm] = TeamView(self._env, self._team, helm)
        return self._views[helm]

    def _rows(self, worlds: Tensor) -> Tensor:
        size = self._env.scenario.teams[self._team]
        return (worlds[:, None] * size + torch.arange(size, device=worlds.device)).flatten()
