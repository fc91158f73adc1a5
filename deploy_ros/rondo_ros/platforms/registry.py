"""The platform of each kind of robot, and the one that a profile names."""

import inspect

from rondo_core.errors import RondoError
from rondo_core.importing import import_named
from rondo_ros.config.deployment import Deployment
from rondo_ros.platforms.aerial import AerialPlatform
from rondo_ros.platforms.driver import Driver
from rondo_ros.platforms.legged import LeggedPlatform
from rondo_ros.platforms.platform import Platform
from rondo_ros.platforms.wheeled import WheeledPlatform

PLATFORMS: dict[str, type[Platform]] = {"wheels": WheeledPlatform, "legs": LeggedPlatform, "rotors": AerialPlatform}


def platform_class(deployment: Deployment, name: str) -> type[Platform]:
    usual = PLATFORMS[deployment.kind]
    if not (code := deployment.hardware(name).profile.platform):
        return usual
    own = import_named(code, "platform")
    if not (inspect.isclass(own) and issubclass(own, usual)):
        raise RondoError(f"platform: {code} should be a class that derives from rondo_ros.{usual.__name__}")

    class Stoppable(own):  # type: ignore[valid-type, misc]
        def stop(self) -> None:
            """The policy node and the watchdog would both die of a slip here, with the robot driving."""
            try:
                super().stop()
            except Exception:
                usual.stop(self)
                raise

    return Stoppable


def platform_of(deployment: Deployment, name: str, driver: Driver) -> Platform:
    return platform_class(deployment, name)(deployment, name, driver)
