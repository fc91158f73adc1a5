"""A stand-in for RoboCup's GameController, on loopback. Its packets are laid out by ctypes, as C would."""

import ctypes
import socket
from ctypes import c_char, c_float, c_int16, c_uint8, c_uint16

STATES = ["initial", "ready", "set", "playing", "finished"]


def octets(names):
    return [(name, c_uint8) for name in names.split()]


class Player(ctypes.LittleEndianStructure):
    _fields_ = octets("penalty wait warnings cautions")


class Team(ctypes.LittleEndianStructure):
    _fields_ = (
        *octets("number colour keeper_colour keeper score shot"),
        ("shots", c_uint16),
        ("budget", c_uint16),
        ("players", Player * 20),
    )


class Control(ctypes.LittleEndianStructure):
    _fields_ = (
        ("header", c_char * 4),
        *octets("version count players kind stopped phase state set_play first_half kicking"),
        ("remaining", c_int16),
        ("secondary", c_int16),
        ("teams", Team * 2),
    )


class Return(ctypes.LittleEndianStructure):
    _fields_ = (
        ("header", c_char * 4),
        *octets("version player team fallen"),
        ("pose", c_float * 3),
        ("ball_age", c_float),
        ("ball", c_float * 2),
    )


def packet(state="playing", teams=(7, 12), penalised=(), **fields):
    """`penalised` holds pairs of a team's number and a player's."""
    usual = {"header": b"RGme", "version": 19, "count": 200, "players": 4, "kind": 1, "first_half": 1, "kicking": 255}
    control = Control(state=STATES.index(state), remaining=600, **usual | {"secondary": -3} | fields)
    for team, number in zip(control.teams, teams, strict=True):
        team.number, team.colour, team.keeper, team.score, team.budget = number, 2, 1, 3, 1200
        for index, player in enumerate(team.players, 1):
            player.penalty, player.warnings, player.cautions = 9 * ((number, index) in penalised), 1, 1
    return bytes(control)


class Sender:
    def __init__(self):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
            self.socket = socket.socket(type=socket.SOCK_DGRAM)
            self.socket.bind(("127.0.0.1", 0))
        self.socket.setblocking(False)

    def roster(self, numbers="blue: 7"):
        ports = f"port: {self.port}, answer_port: {self.socket.getsockname()[1]}"
        return f"game_controller: {{{numbers}, address: 127.0.0.1, {ports}}}\n"

    def send(self, data):
        self.socket.sendto(data, ("127.0.0.1", self.port))

    def answers(self):
        found = []
        while True:
            try:
                data = self.socket.recv(100)
            except BlockingIOError:
                return found
            assert len(data) == ctypes.sizeof(Return)
            found.append(Return.from_buffer_copy(data))
