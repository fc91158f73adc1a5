"""On wheels a stop is a twist of zero, and the pose has to follow the wheels."""

from rondo_ros.platforms.platform import Platform
from rondo_ros.platforms.plausibility.wheels import WheelMonitor
from rondo_ros.platforms.routine import WheelRoutine


class WheeledPlatform(Platform):
    routine_class = WheelRoutine

    def _new_monitor(self) -> WheelMonitor:
        return WheelMonitor(self.deployment, self.name, self.bodies, self.sensors["odometry"])
