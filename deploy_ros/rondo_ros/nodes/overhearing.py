"""How a drone's policy node learns that an operator has called one of its driver's stops."""

import re
from collections.abc import Iterator
from typing import Any

from rcl_interfaces.msg import Log
from rclpy.qos import QoSProfile

from rondo_core.profile import FlightServices
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode, Unserved
from rondo_ros.platforms.intervention import Intervention


class Overhearing:
    """Every server of a service gets each request, so one that never answers overhears the driver's.

    A caller that has only just started may have found just one of the two. So this server passes a request on to the
    driver, and reads the driver's log for those that it has missed.
    """

    def __init__(self, node: RondoNode, flight: FlightServices) -> None:
        self._node = node
        self._clients: dict[Intervention, Any] = {}
        for key, settings in flight.stops:
            stop = Intervention(settings.resolve(node.robot), key)
            kind = topics.interface(settings.type, settings.service)
            self._clients[stop] = node.create_client(kind, stop.channel, callback_group=Unserved())
        self._servers: dict[Intervention, Any] = {}
        self._passed_on: set[Intervention] = set()
        self._log = topics.Inbox(node, Log, "/rosout", QoSProfile(depth=100))

    def serve(self, wanted: bool) -> None:
        """Only during a flight, since it would pass for the driver, to the pre-flight check and to callers."""
        if wanted and not self._servers:
            self._passed_on.clear()
            for stop, client in self._clients.items():
                server = self._node.create_service(client.srv_type, stop.channel, _ignore, callback_group=Unserved())
                self._servers[stop] = server
        while self._servers and not wanted:
            self._node.destroy_service(self._servers.popitem()[1])

    def requests(self) -> Iterator[tuple[Intervention, float, Any]]:
        """Each that is waiting, Rondo's own too, with when it was sent."""
        for stop, server in self._servers.items():
            for _ in range(server.qos_profile.depth):
                with server.handle:
                    request, header = server.handle.service_take_request(server.srv_type.Request)
                if header is None:
                    break
                yield stop, header.source_timestamp * 1e-9, request

    def pass_on(self, stop: Intervention, request: Any) -> None:
        """Once a flight, as other drones' nodes overhear it too. Not a release, which alone would stop the motors."""
        if stop.kind != "release" and stop not in self._passed_on:
            self._passed_on.add(stop)
            with (handle := self._clients[stop].handle):
                handle.send_request(request)

    def logged(self) -> Iterator[Intervention]:
        """The stops that the driver has logged, Rondo's own too. Crazyswarm2 writes `[all] land(height=...`."""
        for entry in self._log.take():
            if call := re.match(r"\[(\w+)\] (land|emergency)\(", entry.msg):
                yield from (stop for stop in self._clients if stop.channel == f"/{call[1]}/{call[2]}")


def _ignore(request: Any, response: Any) -> Any:
    return response
