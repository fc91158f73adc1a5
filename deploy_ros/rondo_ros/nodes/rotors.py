"""A drone's driver: its command topic, and the services that arm and land it."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from builtin_interfaces.msg import Duration
from std_msgs.msg import Bool

from rondo_core.errors import RondoError
from rondo_core.profile import Service
from rondo_ros.nodes import topics
from rondo_ros.nodes.motors import Motors
from rondo_ros.nodes.node import RondoNode, Unserved
from rondo_ros.nodes.overhearing import Overhearing

AIRBORNE = "policy/airborne"


class Rotors(Motors):
    """Answers are taken on demand, so that a node can still land a drone after its executor has stopped."""

    def __init__(self, node: RondoNode, watchdog: str | None = None) -> None:
        hardware, flight = node.deployment.hardware(node.robot), node.deployment.flight
        assert flight and hardware.profile.flight
        super().__init__(node, watchdog)
        self._calls = {}
        for key, settings in hardware.profile.flight.services.items():
            kind = topics.interface(settings.type, settings.service)
            client = node.create_client(kind, settings.resolve(node.robot), callback_group=Unserved())
            self._calls[key] = client, fill_request(kind, settings, flight.landing_seconds)
        self._served = False
        self._awaited: tuple[Any, int] | None = None
        if not watchdog:
            self.overhearing = Overhearing(node, hardware.profile.flight)
            self._airborne = node.create_publisher(Bool, AIRBORNE, topics.NEWEST)

    @property
    def connected(self) -> bool:
        # Services are looked for once for each driver, as they seem to be gone whenever another server comes or goes.
        self._served = self.listening and (self._served or not any(self.missing()))
        return self._served

    def missing(self) -> Iterator[str]:
        absent = [client.srv_name for client, _ in self._calls.values() if not client.service_is_ready()]
        if absent:
            yield f"nothing serves {', '.join(absent)} with the profile's type; start the drone's driver"

    def announce(self, in_control: bool) -> None:
        assert self.overhearing
        self._airborne.publish(Bool(data=in_control))
        self.overhearing.serve(in_control)

    def call(self, service: str) -> None:
        client, request = self._calls[service]
        self._give_receipt(client.srv_name)
        with client.handle:
            self._awaited = client, client.handle.send_request(request)

    def answered(self) -> bool:
        while self._awaited:
            client, number = self._awaited
            with client.handle:
                header, _ = client.handle.take_response(client.srv_type.Response)
            if header is None:
                return False
            if header.request_id.sequence_number == number:
                self._awaited = None
        return True


def fill_request(kind: Any, settings: Service, seconds: float) -> Any:
    request, values = kind.Request(), dict[str, Any](settings.request)
    if settings.duration:
        sec, nanosec = divmod(round(seconds * 1e9), 10**9)
        values[settings.duration] = Duration(sec=sec, nanosec=nanosec)
    for field, value in values.items():
        *path, last = field.split(".")
        parent = reduce(lambda each, name: getattr(each, name, None), path, request)
        blank = getattr(parent, last, None)
        # rclpy would send an int in a real field as about zero.
        value = float(value) if type(blank) is float and type(value) is int else value
        if type(blank) is not type(value):
            raise RondoError(f"{settings.service}: {settings.type} has no {type(value).__name__} '{field}'")
        setattr(parent, last, value)
    return request
