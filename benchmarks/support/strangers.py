"""Soccer teams that no recipe trains against. They are controllers, and share no code with the scripted team.

    rondo eval soccer-2v2 --opponent benchmarks/support/strangers.py:goalkeeper

Places are x + iy, on a pitch on which the team attacks +x. Robots are Burgers.
"""

from dataclasses import dataclass

import numpy as np

SPEED, TURN = 0.22, 2.8
TOUCH = 0.155
"""Between the centres of a robot and of a ball that it touches, in metres."""
FAR = 1e3


@dataclass(frozen=True)
class Field:
    """As each robot senses it. Each is `[robot, 1]`, or `[robot, other]`; an absent one is `FAR` away."""

    me: np.ndarray
    heading: np.ndarray
    ball: np.ndarray
    mates: np.ndarray
    rivals: np.ndarray
    line: np.ndarray
    post: np.ndarray
    shirt: np.ndarray

    @staticmethod
    def of(readings):
        theirs, ours = (readings["goals"][:, [end], 0] + 1j * readings["goals"][:, [end], 1] for end in (0, 1))
        heading = unit(theirs - ours).conj()
        me = -(theirs + ours) / 2 * heading

        def placed(name, absent):
            rows = readings[name]
            return np.where(rows[..., -1] > 0, me + (rows[..., 0] + 1j * rows[..., 1]) * heading, absent)

        others = placed("ball", 0), placed("teammates", FAR * 1j), placed("opponents", FAR * 1j)
        return Field(me, heading, *others, abs(theirs - ours) / 2, readings["goals"][:, :1, 2] / 2, readings["shirt"])

    @property
    def alone(self):
        return (abs(self.mates) > FAR / 2).all(1, keepdims=True)

    def nearest_of(self, others):
        """Whether it is nearer to the ball than all of them."""
        return (abs(others - self.ball) >= abs(self.me - self.ball)).all(1, keepdims=True)

    def attack(self):
        """By waypoints: beside the ball, behind it, and then through it."""
        aim = unit(self.line + 0.1 - self.ball)
        mine = (self.me - self.ball) * aim.conj()
        beside = (-0.5 + 1.35j * np.where(mine.imag < 0, -1, 1)) * TOUCH
        lined_up = abs(mine.imag) < 0.02 - 0.25 * mine.real
        waypoint = np.where(
            mine.real > -0.3 * TOUCH, beside, np.where(lined_up, 0.3 * TOUCH - 2j * mine.imag, -1.3 * TOUCH)
        )
        return self.me + 0.2 * unit(self.ball + waypoint * aim - self.me)

    def on_the_line(self, depth, offset=0.0):
        """Level with the ball, between the posts."""
        return depth - self.line + 1j * (self.ball.imag.clip(-self.post, self.post) + offset)

    def twist(self, place):
        """Forwards or in reverse, whichever turns less."""
        way = ((place - self.me) * self.heading.conj())[:, 0]
        lead = np.where(way.real < 0, -1, 1)
        bearing, haste = np.angle(way * lead), (abs(way) / 0.06).clip(0, 1)
        return np.stack([lead * SPEED * np.cos(bearing) ** 3 * haste, (4 * bearing).clip(-TURN, TURN) * haste], 1)


def unit(vectors):
    return vectors / (abs(vectors) + 1e-9)


def goalkeeper(readings):
    """The first robot never leaves its line, and the others all attack."""
    field = Field.of(readings)
    return field.twist(np.where(field.shirt == 0, field.on_the_line(0.15), field.attack()))


def chasers(readings):
    """All attack."""
    field = Field.of(readings)
    return field.twist(field.attack())


def wall(readings):
    """They stand abreast before their goal. The nearest goes out to a ball in their own half that it is first to."""
    field = Field.of(readings)
    out = field.nearest_of(field.mates) & (field.nearest_of(field.rivals) | (field.ball.real < -field.line / 2))
    rank = np.where(field.alone, 0, (field.shirt // 2 + 0.5) * (1 - 2 * (field.shirt % 2)))
    return field.twist(np.where(out, field.attack(), field.on_the_line(0.3, 0.24 * rank)))


def markers(readings):
    """The nearest attacks, and each of the others stands between its nearest opponent and its own goal."""
    field = Field.of(readings)
    rivals = np.concatenate([field.rivals, field.ball + FAR], 1)
    man = np.take_along_axis(rivals, abs(rivals - field.me).argmin(1)[:, None], 1)
    mark = man + 0.25 * unit(-field.line - man)
    return field.twist(np.where(field.nearest_of(field.mates), field.attack(), mark))


def spoilers(readings):
    """The nearest gets goal-side of the ball and rams it away, anywhere. The others line up behind it."""
    field = Field.of(readings)
    home = unit(-field.line - field.ball)
    goal_side = ((field.me - field.ball) * home.conj()).real > 0.7 * abs(field.me - field.ball)
    first = np.where(goal_side, field.ball, field.ball + 1.6 * TOUCH * home)
    others = field.ball + (-field.line - field.ball) * (0.45 + 0.1 * field.shirt)
    return field.twist(np.where(field.nearest_of(field.mates), first, others))


STRANGERS = goalkeeper, chasers, wall, markers, spoilers
