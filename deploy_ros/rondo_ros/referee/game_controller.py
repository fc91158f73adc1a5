"""One robot's link to RoboCup's GameController."""

import math
import socket
from collections.abc import Callable
from contextlib import suppress

from rondo_core.errors import RondoError
from rondo_ros.config.game_controller import GameControllerSettings
from rondo_ros.referee.robocup import SIZE, Order, Unusable, read_order

ANSWER_SECONDS = 1.0
MOST_AT_ONCE = 256
"""A flood of packets must not hold up a control step."""


class GameController:
    """It never waits. `steady` is in seconds, on a clock that cannot jump."""

    def __init__(self, settings: GameControllerSettings, team: int, player: int) -> None:
        self._settings, self.team, self.player = settings, team, player
        self.order: Order | None = None
        """The latest, however old."""
        self._heard = self._answered = -math.inf
        self._sender = self._complaint = ""
        self._lately: dict[tuple[str, int], tuple[float, Order]] = {}
        """The last order of each sender, and when it came."""
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        # Several robots' nodes may share a computer, and a broadcast then reaches each.
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            self._socket.bind((str(settings.address), settings.port))
        except OSError as error:
            self._socket.close()
            raise RondoError(
                f"game_controller: cannot listen on {settings.address}, port {settings.port}: {error.strerror}"
            ) from None

    def listen(self, steady: float) -> None:
        timeout = self._settings.timeout
        self._lately = {source: last for source, last in self._lately.items() if steady - last[0] <= timeout}
        for _ in range(MOST_AT_ONCE):
            try:
                packet, (sender, port) = self._socket.recvfrom(2 * SIZE)
            except OSError:
                return
            try:
                if self._settings.host and sender != str(self._settings.host):
                    raise Unusable(f"is not from game_controller.host, {self._settings.host}")
                self.order = read_order(packet, self.team, self.player)
                self._heard, self._sender, self._complaint = steady, sender, ""
                self._lately[sender, port] = steady, self.order
            except Unusable as flaw:
                self._complaint = f"; a packet from {sender} {flaw}"

    def hold(self, steady: float) -> str | None:
        """Why the robot must stand, if it must."""
        if self.order is None or steady - self._heard > self._settings.timeout:
            return f"no GameController is heard on port {self._settings.port}{self._complaint}"
        if len({order for _, order in self._lately.values()}) > 1:
            senders = " and ".join(f"{host}:{port}" for host, port in list(self._lately)[:3])
            return f"GameControllers at {senders} disagree; end one, or set game_controller.host"
        return self.order.hold

    def answer(self, steady: float, packet: Callable[[], bytes]) -> None:
        """If one is due, and only to a GameController that has lately addressed this team."""
        if steady - self._answered >= ANSWER_SECONDS and steady - self._heard <= self._settings.timeout:
            self._answered = steady
            with suppress(OSError):  # It is sent again in a second.
                self._socket.sendto(packet(), (self._sender, self._settings.answer_port))

    def close(self) -> None:
        self._socket.close()
