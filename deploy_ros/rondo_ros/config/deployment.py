"""Policies, a roster and hardware profiles, checked against each other. Every node starts from this."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rondo_core.camera import IMAGE, Camera
from rondo_core.colour import ColourFit, read_colour
from rondo_core.controller import JOINT_ANGLES
from rondo_core.errors import RondoError
from rondo_core.frames import Framer
from rondo_core.guard import Guard
from rondo_core.lens import Lens, read_camera_info
from rondo_core.lidar import off_the_robot
from rondo_core.log.format import Entrant, MatchInfo
from rondo_core.policy_file import PolicySpec
from rondo_core.profile import CameraTopic, Channel, PoseTopic, Profile, ScanTopic, Sensor, read_profile
from rondo_core.readings import GAME_MEMORY, JOINT_VELOCITIES, MESSAGES, TWIST, Signal
from rondo_core.settings import suggest, validate
from rondo_core.yaml_file import YamlFile
from rondo_ros.config.dimensions import check_lengths
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.kinds import kind_of
from rondo_ros.config.lineup import Lineup
from rondo_ros.config.match_config import MatchConfig
from rondo_ros.config.mocap import POSE, MocapTopic
from rondo_ros.config.motor_array import MotorArray
from rondo_ros.config.options import NO_FILE, Options
from rondo_ros.config.roster import Member
from rondo_ros.config.simulated_camera import SimulatedCamera
from rondo_ros.config.stand_in import PLAYER

PROFILES = Path(__file__).parents[1] / "profiles"
DERIVED_READINGS = ("last_command", "shirt", "side", GAME_MEMORY)
"""Like those of the playing area, they are worked out onboard, so no profile gives them a topic."""
MEAN_READINGS = ("gyro", "accelerometer")
"""A policy takes their means over the last control period."""
ARENA_POSE = "arena_pose"
"""Where a robot that navigates by odometry announces its pose, in the arena's frame."""
DRIFT_METRES = 0.5
"""The geofence of a robot that navigates by odometry is this far beyond the arena, whose walls its lidar sees."""
BODY_READINGS = ("odometry", JOINT_ANGLES, JOINT_VELOCITIES, *MEAN_READINGS)


@dataclass(frozen=True)
class Hardware:
    """One robot's profile, fitted to the policy's inputs and output."""

    spec: PolicySpec
    """With its own body's name, radius and limits."""
    command: FieldMap
    readings: dict[str, FieldMap]
    profile: Profile
    camera: tuple[CameraTopic, Framer] | None
    """If the policy has one."""
    twist: FieldMap | None
    """If the policy follows one."""
    motors: MotorArray | None
    """If its commands carry gains."""
    scan: ScanTopic | None
    """If the policy or the collision monitor would use one."""


@dataclass(frozen=True)
class PoseSource:
    settings: MocapTopic | PoseTopic
    body: str
    """Its name in its topic, or in a message that carries many."""
    own_frame: bool = False
    """Its frame is the robot's own, whatever the messages' `frame_id`, and lies at `origin`."""
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """x, y and yaw, in the arena's frame."""
    drifts: bool = False
    """It is odometry that a robot finds its way by, so the drift of its heading is taken out."""

    @property
    def topic(self) -> str:
        return self.settings.resolve(self.body)

    def as_heard(self, period: float) -> "PoseSource":
        """By any node but the robot's own. Each would find another drift, by how long it has listened."""
        if not self.drifts:
            return self
        topic = PoseTopic(topic=ARENA_POSE, type=POSE, reliability="best_effort", rate=1 / period, noiseless=True)
        return PoseSource(topic, self.body, own_frame=True)


class Deployment:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.lineup = Lineup(options)
        self.roster = roster = self.lineup.roster
        lead, self.timeout = self.lineup.lead.spec, roster.guard.timeout
        self.period, self.kind = 1 / lead.control_rate, kind_of(lead.limits)
        file = YamlFile.read(Path(options.roster).expanduser()) if options.roster else None
        self.match_config = match = self._match_config(file)
        self.game, self.arena, self.area = match.game, match.arena, match.area
        self.solo = self.game.solo
        """It is a skill, which needs no arena."""
        if file:
            if self.timeout < 2 * self.period:
                raise RondoError(f"{file}: guard.timeout should be at least two control periods, {2 * self.period:g} s")
            self.kind.check_guard(roster.guard, file)
            check_lengths(roster, match, lead, file)
        if len(roster.blue) < (least := self.game.least_blue):
            raise RondoError(f"{options.roster}: it takes {least} blue robots to win {self.game.name}; list more")
        if taken := {member.name for member in roster.robots} & {*self.arena.object_names}:
            raise RondoError(f"{options.roster}: {min(taken)} names an object of the game; give the robot another name")
        self.robots = {member.name: member for member in roster.robots}
        self.logs = Path(options.logs).expanduser()

    @property
    def moving(self) -> list[str]:
        """The names of all that moves: blue, red, and then any ball or objects."""
        return [*self.robots, *(each.name for each in self.area.movables)]

    def guard(self, name: str) -> Guard:
        """Of a robot that a policy drives, with that policy's limits."""
        arena, settings = self.arena, self.roster.guard
        if self._by_odometry(self.robots[name]) and settings.geofence_margin is None:
            arena = arena.model_copy(update={"size": tuple(side + 2 * DRIFT_METRES for side in arena.size)})
            settings = settings.model_copy(update={"geofence_margin": 0.0})
        return Guard(self.lineup.spec(name).limits, arena, settings)

    def service(self, name: str, action: str) -> str:
        """Where a robot's policy node takes a request."""
        return f"/{name}/{self.kind.arm_service if action == 'arm' else action}"

    def hardware(self, name: str) -> Hardware:
        """Of a robot that a policy drives."""
        policy, spec, lead = self.lineup.policy(name), self.lineup.spec(name), self.lineup.lead
        path, profile = self._profile(self.robots[name], spec)
        spec.require_robot(profile.robot, policy.path)
        self._check_team(spec, self.roster.side_of(name), policy.path)
        if spec.limits.flight != lead.spec.limits.flight:
            flights = spec.limits.flight, lead.spec.limits.flight
            own, leads = (f"at {each.height:g} m" if each else "on the floor" for each in flights)
            raise RondoError(
                f"{policy.path} plays {own}, and {lead.path} {leads}; "
                "the robots of a match must fly alike, or not at all"
            )
        if type(kind_of(spec.limits)) is not type(self.kind):
            raise RondoError(f"only one of {policy.path} and {lead.path} is for legs, which cannot play wheels")
        self.kind.check_profile(profile, path, policy.path)
        if profile.motors and not (spec.limits.gains and all(spec.limits.gains.damping)):
            lack = "a joint with no damping, which would oscillate" if spec.limits.gains else "none"
            raise RondoError(
                f"{path} sends gains to the motors, and {policy.path} has {lack}; "
                "train with a robot on legs whose spec gives each joint its `gain` and `damping`"
            )
        motors = MotorArray(profile, spec, str(path)) if profile.motors else None
        around = (signal.name for signal in self.area.signals(self.roster.side_of(name)))
        elsewhere = (IMAGE, TWIST.name, MESSAGES, *around, *DERIVED_READINGS, *self.kind.derived_readings)
        signals = [
            each for each in spec.readings if each.name not in elsewhere and each not in (spec.scan, spec.lineup)
        ]
        readings = {}
        custom = {
            each.name: _plain_array(each, spec.control_rate) for each in signals if each.name not in BODY_READINGS
        }
        profile = profile.model_copy(update={"readings": custom | profile.readings})
        for signal in signals:
            if signal.name not in profile.readings:
                raise RondoError(f"{path}: readings has no '{signal.name}', which the policy needs")
            source = f"{path}: readings.{signal.name}"
            readings[signal.name] = FieldMap(profile.readings[signal.name], signal, source)
        camera = None
        if spec.camera:
            if profile.camera is None:
                raise RondoError(f"{path} has no 'camera', which {policy.path} needs")
            camera = self._camera(self.robots[name], profile.camera, spec.camera)
        twist = None
        if TWIST in spec.readings:
            if profile.twist is None:
                raise RondoError(f"{path} has no 'twist', which {policy.path} needs")
            twist = FieldMap(profile.twist, TWIST, f"{path}: twist")
        command = FieldMap(profile.command, self.kind.command or spec.outputs[0], f"{path}: command")
        scan = self._scan(name, profile, [each.channel for each in readings.values()])
        if scan is None and spec.scan:
            raise RondoError(f"{path} has no 'scan', which {policy.path} needs")
        if scan and scan.mount and (misfit := off_the_robot(scan.mount, spec.radius)):
            raise RondoError(f"{path}: scan.mount {misfit}")
        return Hardware(spec, command, readings, profile, camera, twist, motors, scan)

    def pose_sources(self) -> dict[str, PoseSource]:
        """For each robot, the ball and each obstacle that is not fixed, by its name in the log."""
        sources, mocap = {}, self.roster.mocap
        for name, member in self.robots.items():
            if member.mocap or (self.roster.is_tracked(member, self.area) and not self.kind.shares_pose):
                sources[name] = PoseSource(mocap, member.mocap or name)
                continue
            path, profile = self._profile(member, self.lineup.lead.spec)
            if profile.pose is None:
                reason = "gives it a 'start'" if member.start else "gives it no 'mocap'"
                raise RondoError(f"{path} has no 'pose', which {name} needs since the roster {reason}")
            drifts = self._by_odometry(member)
            sources[name] = PoseSource(
                profile.pose, name, drifts or bool(member.start), member.start or (0, 0, 0), drifts
            )
        for name, obstacle in zip(self.arena.obstacle_names, self.roster.obstacles, strict=True):
            if obstacle.mocap:
                sources[name] = PoseSource(mocap, obstacle.mocap)
        sources |= {name: PoseSource(mocap, name) for name in self.arena.object_names}
        sources |= {each.name: PoseSource(self.roster.ball, self.roster.ball.mocap) for each in self.area.equipment}
        return sources

    def entrant(self, name: str) -> Entrant:
        """A robot that a policy drives, as its own node knows it."""
        policy = self.lineup.policy(name)
        own = {"player": policy.path.name, "policy_sha256": policy.sha256}
        credit = {"player": PLAYER} if self.options.excite else own
        return self._entrant(name, policy.spec).model_copy(update=credit)

    def match_info(self, known: Iterable[Entrant] = ()) -> MatchInfo:
        """Only the `known` robots are credited with a player: no other's file need be the one that is named here."""
        spec, entrants = self.lineup.lead.spec, {entrant.name: entrant for entrant in known}
        return MatchInfo(
            source="ros",
            game=self.game,
            rules_graph=spec.rules_graph,
            arena=self.arena,
            robots=tuple(entrants.get(name) or self._entrant(name, self.lineup.likely(name)) for name in self.robots),
            control_rate=spec.control_rate,
            recipe=spec.provenance.recipe,
        )

    def _check_team(self, spec: PolicySpec, side: int, path: Path) -> None:
        spec.require_senses(self.area, side, path)
        team = self.roster.teams[side]
        if spec.lineup and spec.lineup.shape[0] != len(team):
            raise RondoError(f"{path} tells teammates apart, and is for a team of {spec.lineup.shape[0]}; list so many")
        adrift = [each.name for each in team if self._by_odometry(each) and not each.start]
        if spec.message_size and adrift and team[1:]:
            raise RondoError(
                f"{path} needs its teammates' odometry in one frame; give {adrift[0]} a 'start' in a roster"
            )

    def _by_odometry(self, member: Member) -> bool:
        return not (self.area.tracks(self.roster.side_of(member.name)) or self.roster.is_tracked(member, self.area))

    def _entrant(self, name: str, spec: PolicySpec) -> Entrant:
        team, spec = self.roster.side_of(name), spec.for_shirt(self.roster.shirt_of(name))
        joints, holonomic = spec.outputs[0].columns if spec.limits.poses else (), spec.holonomic
        return Entrant(name=name, team=team, radius=spec.radius, model=spec.robot, joints=joints, holonomic=holonomic)

    def _match_config(self, file: YamlFile | None) -> MatchConfig:
        """The lead policy's game and arena, with the roster's changes."""
        lead, roster, source = self.lineup.lead, self.roster, file or self.lineup.lead.path
        game, arena = lead.spec.game, lead.spec.arena
        if misfit := roster.misfit(game, game.area(arena)):
            raise RondoError(f"{lead.path} plays {game.name}, but {source} {misfit}; change the policy or the roster")
        changes = {**roster.arena.model_dump(exclude_unset=True), "obstacles": len(roster.obstacles)}
        trained = arena.model_dump(exclude={"walls"} if "size" in changes else None)
        match = validate(MatchConfig, {"game": game.model_dump() | roster.game, "arena": trained | changes}, source)
        return match.model_copy(update={"game": match.game.in_a_known_arena})

    def simulated_camera(self, name: str) -> SimulatedCamera:
        """Of a robot whose policy has a camera: one that errs just as the roster says that the real one does."""
        camera, trained = self.hardware(name).camera, self.lineup.spec(name).camera
        assert camera and trained
        _, lens, colour = self._calibration(self.robots[name])
        return SimulatedCamera(trained, lens, colour, camera[0].swap_red_blue)

    def _scan(self, name: str, profile: Profile, channels: list[Channel]) -> ScanTopic | None:
        scan, wanted = profile.scan, self.roster.guard.collision_monitor.enabled
        if not (scan and self.kind.heeds_scans and (wanted or self.lineup.spec(name).scan)):
            return None
        # A lab's own sensor may have that topic for another type.
        taken = any(each.resolve(name) == scan.resolve(name) and each.type != scan.type for each in channels)
        return None if taken else scan

    def _calibration(self, member: Member) -> tuple[Path | None, Lens | None, ColourFit | None]:
        lens_path = self._file(self.options.lens, member.lens or self.roster.lens)
        colour_path = self._file(self.options.colour, member.colour or self.roster.colour)
        lens = read_camera_info(lens_path) if lens_path else None
        return lens_path, lens, read_colour(colour_path) if colour_path else None

    def _camera(self, member: Member, topic: CameraTopic, trained: Camera) -> tuple[CameraTopic, Framer]:
        options, roster = self.options, self.roster
        if (options.image_transport or member.image_transport or roster.image_transport) == "compressed":
            topic = topic.compressed()
        topic = roster.camera_of(member.name, topic)
        lens_path, lens, colour = self._calibration(member)
        try:
            return topic, Framer(trained, lens, colour)
        except RondoError as error:
            raise RondoError(f"{lens_path}: {error}") from None

    def _file(self, argument: str, key: str | None) -> Path | None:
        name, folder = self.lineup.named(argument, key or NO_FILE)
        return None if name == NO_FILE else folder / Path(name).expanduser()

    def _profile(self, member: Member, spec: PolicySpec) -> tuple[Path, Profile]:
        robot = spec.for_shirt(self.roster.shirt_of(member.name)).robot
        path = locate_profile(*self.lineup.named(self.options.profile, member.profile or self.roster.profile or robot))
        profile = read_profile(path)
        return path, profile.namespaced() if self.roster.namespaced else profile


def locate_profile(choice: str, folder: Path) -> Path:
    """Of a shipped hardware profile, or of a YAML file that is named from `folder`."""
    if choice.endswith((".yaml", ".yml")) or "/" in choice:
        return folder / Path(choice).expanduser()
    shipped = sorted(path.stem for path in PROFILES.glob("*.yaml"))
    if choice not in shipped:
        raise RondoError(f"no profile '{choice}' is shipped, and it is no YAML file; {suggest(choice, shipped)}")
    return PROFILES / f"{choice}.yaml"


def _plain_array(signal: Signal, rate: float) -> Sensor:
    """Where a lab's own sensor publishes, unless the profile says otherwise."""
    fields = {f"data[{index}]": {column: 1.0} for index, column in enumerate(signal.columns)}
    kind = "std_msgs/msg/Float64MultiArray"
    return Sensor(topic=signal.name, type=kind, reliability="best_effort", rate=rate, fields=fields)
