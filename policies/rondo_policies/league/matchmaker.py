"""Who plays against the learner in each world."""

import copy
import math
from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.readings import SIDE
from rondo_policies.adapters.adapter import Adapter
from rondo_policies.common import ranks
from rondo_policies.config.settings import League
from rondo_policies.league.pool import Pool
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.trained import Trained, nearest_skill
from rondo_policies.policy.view import KEEP, TeamView
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.players.lineup import Coded, field
from rondo_sim.tasks.task import Player

BOUT_EPISODES = 2
"""A member of the pool holds a slot for this many times the longest episode."""


@dataclass
class OpponentSlot:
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
    networks: "Policy | None" = None
    """Its own, into which members of the pool are loaded."""

    host_only = "name", "since", "until", "networks"


class Matchmaker:
    """Gives the opposing team's commands. Features and barrier are computed once, and only the networks per slot."""

    host_only = "tick", "_pool", "_slot_of", "_stand_in"

    def __init__(self, env: Environment, team: int, settings: League, pool: Pool, latest: Policy, mirror: bool) -> None:
        """`team` is the opposing one. With `mirror`, the learner itself plays, and learns from, the latest's side."""
        self._env, self._team, self._pool, self.tick = env, team, pool, 0
        self._views: dict[Adapter, TeamView] = {}
        self._widths = {latest.adapter: latest.students[0].actions}
        """Of an action under each adapter. A humanoid without a camera has no head to turn."""
        self._players: dict[Coded, Player] = {}
        self._slots: list[OpponentSlot] = []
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
        self.mirror = self._view(latest) if len(self.mirrored) else None
        if not mirror:
            for slot in self._open_slots(newest, 1):
                self._seat(slot, None, latest)

        if not settings.opponents:
            raise RondoError("training.league.opponents is empty; add `scripted`, or a policy")
        members = [(name, pool.enter(name)) for name in settings.opponents]
        self._stand_in = members[0]
        for slot, (name, member) in zip(self._open_slots(self.fixed, len(members)), members, strict=False):
            self._seat(slot, name, member)
        self._rotating = self._open_slots(pooled, settings.courts)
        for slot in self._rotating:
            slot.until = 0
        self.either_side = torch.ones_like(env.fresh)
        """The mask of worlds whose opponents can all be shown another side than the one that they play."""
        for slot in self._slots:
            if isinstance(slot.opponent, Policy) and slot.opponent.camera and SIDE not in slot.opponent.signals:
                self.either_side[torch.cat([slot.worlds, pooled])] = False
        self._slot_of = {world: slot for slot in self._slots for world in slot.worlds.tolist()}

    def rotate(self, steps: int) -> None:
        """Before so many steps, give each slot whose bout is over to a newly drawn member.

        Episodes under way play on, unscored.
        """
        for index, slot in enumerate(self._rotating):
            if self.tick >= slot.until:
                stagger = index / len(self._rotating) if self.tick == 0 else 0
                slot.since, slot.until = self.tick, self.tick + (BOUT_EPISODES - stagger) * self._env.max_steps
                self._seat(slot, *(self._pool.draw() or self._stand_in))
        self.tick += steps
        adapters = {slot.opponent.adapter for slot in self._slots if isinstance(slot.opponent, Policy)}
        self._views = {
            adapter: view for adapter, view in self._views.items() if adapter in adapters or view is self.mirror
        }

    def opponent_of(self, world: int, began: int) -> str | None:
        """Whom an episode counts against. One that began too late to run its full length counts against nobody,
        or quick results would weigh more than slow ones."""
        slot = self._slot_of.get(world)
        return slot.name if slot and slot.since <= began <= slot.until - self._env.max_steps else None

    def observe(self) -> None:
        for view in self._views.values():
            view.observe()

    def act(self, mirrored: Tensor) -> Tensor:
        """Commands `[world, robot, ...]`, given the learner's actions for the rows of the mirrored worlds."""
        env, size = self._env, self._env.scenario.teams[self._team]
        commands = mirrored.new_zeros(env.worlds, size, len(env.robot.drive.command.columns))
        for kind, player in self._players.items():
            if courts := [slot.worlds for slot in self._slots if slot.opponent == kind]:
                worlds = torch.cat(courts)
                commands[worlds] = player.act()[worlds]
        for slot in self._slots:
            if isinstance(slot.opponent, Policy) and slot.opponent.camera:
                commands[slot.worlds] = self._from_cameras(slot, slot.opponent)
        for adapter, view in self._views.items():
            actions, played = mirrored.new_zeros(env.worlds * size, self._widths[adapter]), []
            if view is self.mirror:
                actions[self.mirror_rows] = mirrored
                played.append(self.mirrored)
            for slot in self._slots:
                if isinstance(slot.opponent, Policy) and slot.opponent.adapter == adapter and slot.state is not None:
                    parts = {name: values.index_select(0, slot.rows) for name, values in view.parts.items()}
                    actions[slot.rows], slot.state = slot.opponent.act(parts, slot.state, parts[KEEP])
                    played.append(slot.worlds)
            worlds = torch.cat(played)
            commands[worlds] = view.commands(actions)[worlds]
        return commands

    def _from_cameras(self, slot: OpponentSlot, policy: Policy) -> Tensor:
        """Such a policy shares no work with others, and only its own worlds are rendered."""
        assert slot.state is not None
        env, team = self._env, self._team
        memory = slot.state * ~env.newcomers[slot.worlds, env.teams[team]].flatten()[:, None]
        commands, slot.state = policy(by_robot(env.seen(team, policy.camera, slot.worlds)), memory)
        return commands.unflatten(0, (len(slot.worlds), -1))

    def _open_slots(self, worlds: Tensor, count: int) -> list[OpponentSlot]:
        courts = [OpponentSlot(share, self._rows(share)) for share in worlds.tensor_split(count) if len(share)]
        self._slots += courts
        return courts

    def _seat(self, slot: OpponentSlot, name: str | None, member: Trained | Policy | Coded) -> None:
        env = self._env
        slot.name = name
        if isinstance(member, str) or not len(slot.rows):
            slot.opponent = kind = member if isinstance(member, str) else "none"
            self._players[kind] = self._players.get(kind) or field(kind, env, self._team, skill=nearest_skill)
        else:
            policy = (member.policy if isinstance(member, Trained) else member).to(env.device)
            if slot.until < math.inf:
                policy = _loaded(slot, policy)
            slot.opponent = policy
            width = policy.memory_size if policy.camera else policy.state_size
            slot.state = torch.zeros(len(slot.rows), width, device=env.device)
            if policy.camera:
                env.rig(self._team, policy.camera)
            else:
                self._widths[policy.adapter] = policy.students[0].actions
                self._view(policy)

    def _view(self, policy: Policy) -> TeamView:
        if policy.adapter not in self._views:
            self._views[policy.adapter] = TeamView(self._env, self._team, policy)
        return self._views[policy.adapter]

    def _rows(self, worlds: Tensor) -> Tensor:
        size = self._env.scenario.teams[self._team]
        return (worlds[:, None] * size + torch.arange(size, device=worlds.device)).flatten()


def _loaded(slot: OpponentSlot, member: Policy) -> Policy:
    """A like member takes the place of the last one in memory, so that a captured rollout serves it too."""
    own = slot.networks
    if own and (own.scenario, own.settings, own.team) == (member.scenario, member.settings, member.team):
        own.load_state_dict(member.state_dict())
    else:
        with torch.inference_mode(False):
            own = slot.networks = copy.deepcopy(member, {id(member.adapter): member.adapter})
    return own
