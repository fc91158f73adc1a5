"""The parts of a recipe that say how bodies vary, and how senses err."""

from typing import Annotated

from pydantic import AfterValidator, Field

from rondo_core.code_names import CodeName
from rondo_core.lidar import NamedLidarModel
from rondo_core.settings import Settings
from rondo_sim.config.intervals import Delays, Factors, ascending

Resistance = Annotated[float, Field(ge=0, le=1)]
Resistances = Annotated[tuple[Resistance, Resistance], AfterValidator(ascending)]
Mass = Annotated[float, Field(ge=0.001, le=10)]
Masses = Annotated[tuple[Mass, Mass], AfterValidator(ascending)]
SizeFactor = Annotated[float, Field(ge=0.5, le=1.4)]
SizeFactors = Annotated[tuple[SizeFactor, SizeFactor], AfterValidator(ascending)]


class Randomisation(Settings):
    """Intervals are [low, high], and each robot of each world draws its own value."""

    mass: Factors = (0.8, 1.3)
    """Factor on mass and inertia."""
    friction: Factors = (0.6, 1.2)
    """Factor on sliding friction."""
    motor_strength: Factors = (0.7, 1.2)
    """Factor on motor gain and torque limit."""
    command_delay: Delays = (0.0, 0.06)
    """From a command to the motors, in seconds."""
    push_interval: float = Field(4.0, gt=0)
    """Mean time between pushes on a robot, in seconds."""
    push_speed: float = Field(0.2, ge=0, le=10)
    """The most that a push adds to the velocity along each of x and y, in m/s."""
    joint_offset: float = Field(0.05, ge=0, le=0.5)
    """On legs: the most that a joint's zero is off, in radians."""
    payload: float = Field(0.5, ge=0, le=100)
    """On legs: the most that is added to the trunk, in kg."""
    ball_size: SizeFactors = (0.85, 1.15)
    """Factor on `game.ball_radius`."""
    ball_mass: Masses = (0.03, 0.12)
    """In kg."""
    ball_friction: Factors = (0.4, 1.0)
    """Coefficient of sliding friction on the floor."""
    ball_rolling: Resistances = (0.008, 0.025)
    """Coefficient of rolling resistance: about 0.01 on a hard floor, and 0.03 on thin carpet."""
    ball_bounce: Resistances = (0.0, 0.0)
    """Coefficient of restitution against robots, walls and goals."""


class ScanSettings(Settings):
    """What a policy reads of its robot's lidar."""

    sectors: int = Field(64, ge=4, le=1024)
    range: float = Field(3.5, gt=0, le=1000)
    """The networks see no further, in metres, so any lidar that reaches this far will do."""
    model: NamedLidarModel | None = None
    """In place of the one in each robot's spec."""


class OdometryErrors(Settings):
    """Of the pose that a robot works out for itself. Each draws its own for each episode, up to the first three."""

    distance: float = Field(0.01, ge=0, le=0.5)
    """The share by which its wheels are too large or too small."""
    turn: float = Field(0.005, ge=0, le=0.5)
    """The same, for its gyro's scale."""
    drift: float = Field(1.2e-4, ge=0, le=0.1)
    """Of its heading, in rad/s: what is left once its node has taken out the drift that it measured at rest."""
    random_walk: float = Field(2.3e-4, ge=0, le=0.1)
    """Of its heading, in rad/√s."""


class Sensors(Settings):
    """How readings fall short of the truth. Noise is a standard deviation."""

    position_noise: float = Field(0.003, ge=0, le=1)
    """In metres."""
    heading_noise: float = Field(0.01, ge=0, le=1)
    """In radians."""
    wheel_noise: float = Field(0.15, ge=0, le=10)
    """On each wheel's speed, in rad/s."""
    delay: Delays = (0.0, 0.08)
    """Age of a measurement when the policy gets it, in seconds; drawn for each robot and episode."""
    dropout: float = Field(0.05, ge=0, le=0.9)
    """Chance that a robot's measurements are lost for a control step."""
    message_loss: float = Field(0.2, ge=0, le=1)
    """Chance that a robot's message to its teammates is lost."""
    message_delay: Delays = (0.0, 0.3)
    """Drawn for each message, in seconds. None is heard before the next control step."""
    joint_noise: float = Field(0.002, ge=0, le=1)
    """In radians. This and the rest are for robots on legs."""
    joint_velocity_noise: float = Field(0.3, ge=0, le=10, exclude_if=lambda noise: noise == 0.3)
    """In rad/s, on a robot that publishes them."""
    joint_delay: float = Field(0.01, ge=0, le=0.025)
    """The greatest age of joint angles and of the IMU's readings, in seconds."""
    gyro_noise: float = Field(0.02, ge=0, le=10)
    """In rad/s."""
    gyro_bias: float = Field(0.02, ge=0, le=1)
    """The most, about each axis."""
    accelerometer_noise: float = Field(0.2, ge=0, le=100)
    """In m/s²."""
    accelerometer_bias: float | None = Field(None, ge=0, le=5, exclude_if=lambda bias: bias is None)
    """The most, along each axis. A zero is stored, or the robot's own default would take its place."""
    accelerometer_range: float = Field(19.6, gt=0)
    """It saturates at this, in m/s²."""
    imu_lag: float = Field(0.012, ge=0, le=0.2)
    """How much older the IMU's readings are than the joints', through its filters and its bus, in seconds."""
    imu_angle: float = Field(0.035, ge=0, le=0.2)
    """The most that the IMU is turned about each axis, in radians."""
    imu_offset: float = Field(0.005, ge=0, le=0.2)
    """The most that it is moved along each, in metres."""
    lidar: ScanSettings | None = Field(None, exclude_if=lambda lidar: not lidar)
    """With this section, robots have the reading `scan`."""
    odometry: OdometryErrors = Field(OdometryErrors(), exclude_if=lambda errors: errors == OdometryErrors())
    """In a game without motion capture."""
    custom: tuple[CodeName, ...] = Field((), max_length=32, exclude_if=lambda code: not code)
    """A lab's own sensors, which every robot then has."""
