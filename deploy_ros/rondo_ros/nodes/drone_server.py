"""The simulator node's side of a drone's driver: it takes velocities, and serves the profile's services."""

import cmath
from functools import partial, reduce
from typing import Any, Protocol

import numpy as np

from rondo_core.profile import Service
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode


class Firmware(Protocol):
    """The simulator's, which only its node may import."""

    armed: bool
    mishap: str | None

    def follow(self, velocity: np.ndarray) -> None: ...

    def land(self, seconds: float) -> None: ...

    def release(self) -> None: ...

    def emergency(self) -> None: ...


class DroneServer:
    def __init__(self, node: RondoNode, name: str, commander: Firmware) -> None:
        deployment, self._name, self._logger = node.deployment, name, node.get_logger()
        services = deployment.hardware(name).profile.flight
        assert services and deployment.flight
        self._seconds = deployment.flight.landing_seconds
        self._to_arena = cmath.rect(1, deployment.pose_sources()[name].origin[2])
        self._commander = commander
        self._arms_itself = services.arm is None
        for key, service in {**services.services, "emergency": services.emergency}.items():
            kind = topics.interface(service.type, service.service)
            # Each drone serves the broadcast for itself, since every server of a service gets each request.
            for settings in services.with_broadcast(service):
                node.create_service(kind, settings.resolve(name), partial(self._serve, key, settings))

    def follow(self, velocity: np.ndarray) -> None:
        level = complex(*velocity[:2]) * self._to_arena
        self._commander.armed |= self._arms_itself
        self._commander.follow(np.array([level.real, level.imag, velocity[2]]))

    def report(self) -> None:
        if self._commander.mishap:
            self._logger.error(f"{self._name} falls: {self._commander.mishap}")
            self._commander.mishap = None

    def _serve(self, key: str, settings: Service, request: Any, response: Any) -> Any:
        def field(path: str) -> Any:
            return reduce(lambda each, name: getattr(each, name, None), path.split("."), request)

        if key == "arm":
            self._commander.armed = all(field(path) == value for path, value in settings.request.items())
        elif key == "land":
            duration = field(settings.duration) if settings.duration else None
            self._commander.land((duration and duration.sec + duration.nanosec * 1e-9) or self._seconds)
        elif key == "emergency":
            self._commander.emergency()
        else:
            self._commander.release()
        return response
