"""The platform of each kind of robot, and the one that a profile names."""

import inspect
from collections.abc import Callable

from rondo_core.errors import RondoError
from rondo_core.importing import import_named
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.kinds import AerialKind, LeggedKind, WheeledKind
from rondo_ros.platforms.aerial import AerialPlatform
from rondo_ros.platforms.damped import DampedPlatform
from rondo_ros.platforms.legged import LeggedPlatform
from rondo_ros.platforms.platform import Driver, Platform
from rondo_ros.platforms.wheeled import WheeledPlatform

PLATFORMS: dict[type, type[Platform]] = {
    WheeledKind: WheeledPlatform,
    LeggedKind: LeggedPlatform,
    AerialKind: AerialPlatform,
}


def _usual(deployment: Deployment, name: str) -> type[Platform]:
    return DampedPlatform if deployment.hardware(name).motors else PLATFORMS[type(deployment.kind)]


def platform_class(deployment: Deployment, name: str) -> type[Platform]:
    usual = _usual(deployment, name)
    if not (code := deployment.hardware(name).profile.platform):
        return usual
    own = import_named(code, "platform")
    shipped = {Platform, DampedPlatform, *PLATFORMS.values()} & {*(own.__mro__ if inspect.isclass(own) else ())}
    # `Platform` alone stops a robot with zeros, which would neither crouch a humanoid nor land a drone.
    # And only motors that take gains can be damped.
    if (DampedPlatform in shipped) != (usual is DampedPlatform) or not (
        usual in shipped or (shipped == {Platform} and usual is WheeledPlatform)
    ):
        raise RondoError(f"platform: {code} should be a class that derives from rondo_ros.{usual.__name__}")
    return own


def platform_of(
    deployment: Deployment, name: str, driver: Driver, on_failure: Callable[[BaseException], None] | None = None
) -> Platform:
    """If a lab's `stop` fails, Rondo's own is made. The error then goes to `on_failure`, or else is raised."""
    own, usual = platform_class(deployment, name), _usual(deployment, name)

    class Stoppable(own):  # type: ignore[valid-type, misc]
        def stop(self) -> None:
            """The policy node and the watchdog would both die of a slip here, with the robot driving or in the air."""
            try:
                super().stop()
            except (Exception, SystemExit) as error:
                usual.stop(self)
                if not on_failure:
                    raise
                on_failure(error)

    return (usual if own is usual else Stoppable)(deployment, name, driver)
