"""The packets of RoboCup's GameController: control data of version 19, and return data of version 4."""

import struct
from dataclasses import dataclass

from rondo_ros.config.game_controller import MOST_PLAYERS

HEADER, VERSION = b"RGme", 19
GAME = struct.Struct("<4sB3xBxBBxB2xh")
"""The header, the version, `stopped`, the state, the set play, the team that has the kick, and its seconds left."""
TEAM = struct.Struct("<B9x" + "B3x" * MOST_PLAYERS)
"""Its number, and each player's penalty."""
SIZE = GAME.size + 2 * TEAM.size
ANSWER = struct.Struct("<4s4B6f")
STATES = ("initial", "ready", "set", "playing", "finished")
NOBODY = 255


class Unusable(ValueError):
    """A packet that says nothing to this robot."""


@dataclass(frozen=True)
class Order:
    """What a packet means for one player."""

    hold: str | None
    """Why it must stand, if it must."""
    attacks_minus_x: bool
    """The first team of a packet defends the goal on the GameController's left, which is that at −x."""


def read_order(packet: bytes, team: int, player: int) -> Order:
    if not packet.startswith(HEADER):
        raise Unusable("is not the GameController's")
    if packet[4:5] not in (bytes([VERSION]), b""):
        raise Unusable(f"has version {packet[4]}, and Rondo reads {VERSION}")
    if len(packet) != SIZE:
        raise Unusable(f"has {len(packet)} bytes in place of {SIZE}")
    _, _, stopped, state, set_play, kicking, seconds = GAME.unpack_from(packet)
    teams = list(TEAM.iter_unpack(packet[GAME.size :]))
    numbers = [number for number, *_ in teams]
    if numbers.count(team) != 1:
        raise Unusable(f"is for the teams {numbers[0]} and {numbers[1]}, and this is {team}")
    their_kick = kicking not in (team, NOBODY)
    reasons = {
        "has penalised it": teams[numbers.index(team)][player],
        f"says {STATES[state] if state < len(STATES) else f'state {state}'}": state != STATES.index("playing"),
        "has stopped play": stopped,
        "has given the other team a set play": set_play and their_kick,
        "has given the other team the kick-off": seconds > 0 and their_kick,
    }
    hold = next((f"the GameController {reason}" for reason, holds in reasons.items() if holds), None)
    return Order(hold, attacks_minus_x=bool(numbers.index(team)))


def answer(team: int, player: int, fallen: bool, pose: tuple[complex, float], ball: tuple[complex, float]) -> bytes:
    """`pose` is a place and a yaw, with +x towards the goal that it attacks.

    `ball` is a place in the robot's frame, and its age in seconds, which is -1 if it is unknown.
    """
    (place, yaw), (offset, age) = pose, ball
    lengths = [1000 * each for each in (place.real, place.imag, offset.real, offset.imag)]
    return ANSWER.pack(b"RGrt", 4, player, team, fallen, *lengths[:2], yaw, age, *lengths[2:])
