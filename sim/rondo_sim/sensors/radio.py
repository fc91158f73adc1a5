"""Messages between teammates: late, and sometimes lost."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.surroundings import Inbox
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.world.world import pairs

POSE = 4
"""Each message goes with its speaker's place and heading."""


class Radio:
    """One team's. A message is heard at the next control step at the soonest, and holds until a newer one comes."""

    def __init__(self, env: SensedWorld, team: int, size: int) -> None:
        """With a `size` of 0 nothing is carried."""
        self._env, self._team, self._members, self._size = env, team, env.teams[team], size
        shape = env.worlds, env.scenario.teams[team]
        self._depth = math.ceil(env.scenario.sensors.message_delay[1] / env.period - 1e-9) + 1
        self._words = torch.zeros(*shape, POSE + size, device=env.device)
        self._age = torch.full(shape, math.inf, device=env.device)
        """Of those words, in control steps."""
        self._in_flight: list[tuple[Tensor, Tensor]] = []
        """Newest first: words, and the age at which each arrives."""

    def send(self, words: Tensor) -> None:
        """What each robot says, `[world × robot, size]`."""
        if not self._size:
            return
        env, sensors = self._env, self._env.scenario.sensors
        luck, lag = torch.rand(2, *self._age.shape, generator=env.simulation.generator, device=env.device)
        low, high = sensors.message_delay
        arrival = ((low + lag * (high - low)) / env.period).ceil().clamp(min=1)
        arrival = torch.where(env.alive[:, self._members] & (luck >= sensors.message_loss), arrival, math.inf)
        poses = env.believed_poses(self._team)
        parts = [pairs(each[:, self._members]) for each in (poses.position, poses.heading)]
        message = torch.cat([*parts, words.unflatten(0, self._age.shape)], -1)
        self._in_flight = [(message, arrival), *self._in_flight][: self._depth]

    def listen(self) -> Inbox | None:
        """Once a control step, before `send`."""
        if not self._size:
            return None
        env, new = self._env, self._env.newcomers[:, self._members]
        self._age = torch.where(new, math.inf, self._age + 1)
        self._in_flight = [(words, torch.where(new, math.inf, arrival)) for words, arrival in self._in_flight]
        for age, (words, arrival) in enumerate(self._in_flight, 1):
            news = (arrival == age) & (age < self._age)
            self._words, self._age = torch.where(news[..., None], words, self._words), torch.where(news, age, self._age)
        others = self._members.start, env.state.position.shape[1] - self._members.stop
        heard = self._age * env.period <= env.scenario.senses.timeout + 1e-6
        position, heading, words = pad(self._words, (0, 0, *others)).split([2, 2, self._size], -1)
        return Inbox(words, pad(heard, others), *(torch.complex(*each.unbind(-1)) for each in (position, heading)))
