"""Policies, a roster and hardware profiles, checked against each other. Every node starts from this."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rondo_core.camera import IMAGE, Camera
from rondo_core.colour import ColourFit, read_colour
from rondo_core.controller import JOINT_ANGLES
from rondo_core.errors import RondoError
from rondo_core.flight import HEIGHT_TOLERANCE, SILENCE_SECONDS
from rondo_core.frames import Framer
from rondo_core.guard import Guard
from rondo_core.lens import Lens, read_camera_info
from rondo_core.log.format import Entrant, MatchInfo
from rondo_core.policy_file import PolicySpec
from rondo_core.profile import CameraTopic, PoseTopic, Profile, Sensor, read_profile
from rondo_core.readings import GAME_MEMORY, MESSAGES, OBJECTS, TWIST, VELOCITY, Signal
from rondo_core.rules import BALL, CustomRules, is_solo
from rondo_core.settings import suggest, validate
from rondo_core.yaml_file import YamlFile
from rondo_ros.config.dimensions import implausible_lengths
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.lineup import Lineup
from rondo_ros.config.match_config import MatchConfig
from rondo_ros.config.mocap import MocapTopic
from rondo_ros.config.options import NO_FILE, Options
from rondo_ros.config.roster import Member
from rondo_ros.config.simulated_camera import SimulatedCamera
from rondo_ros.config.stand_in import PLAYER

PROFILES = Path(__file__).parents[1] / "profiles"
DERIVED_READINGS = (
    "last_command",
    "walls",
    "teammates",
    "opponents",
    "obstacles",
    "ball",
    "goals",
    "shirt",
    OBJECTS,
    GAME_MEMORY,
)
"""Worked out from poses, the robot's own commands and the referee's word, so no profile gives them a topic."""
MEAN_READINGS = ("gyro", "accelerometer")
"""A policy takes their means over the last control period."""
BODY_READINGS = ("odometry", JOINT_ANGLES, *MEAN_READINGS)
WORLD_VELOCITY = Signal(name="command", shape=(3,), unit=("m/s",) * 3, frame="world", columns=("x", "y", "z"))
"""What a drone's driver is sent."""


@dataclass(frozen=True)
class Hardware:
    """One robot's profile, fitted to the policy's inputs and output."""

    command: FieldMap
    readings: dict[str, FieldMap]
    profile: Profile
    camera: tuple[CameraTopic, Framer] | None
    """If the policy has one."""
    twist: FieldMap | None
    """If the policy follows one."""


@dataclass(frozen=True)
class PoseSource:
    topic: str
    settings: MocapTopic | PoseTopic
    body: str = ""
    """Its name in a message that carries many."""
    own_frame: bool = False
    """Its frame is the robot's own, whatever the messages' `frame_id`, and lies at `origin`."""
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """x, y and yaw, in the arena's frame."""


class Deployment:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.lineup = Lineup(options)
        self.roster = roster = self.lineup.roster
        self.period = 1 / self.lineup.lead.spec.control_rate
        self.venue = self._venue()
        self.game, self.arena, self.pitch = self.venue.game, self.venue.arena, self.venue.pitch
        self.solo = is_solo(self.game)
        """It is a skill, which needs no arena."""
        self.joints = _joints(self.lineup.lead.spec)
        """Those that a command has targets for. A robot on wheels has none."""
        self.flight = self.lineup.lead.spec.limits.flight
        """In a match of drones."""
        self.kind = "rotors" if self.flight else "legs" if self.joints else "wheels"
        self.timeout = roster.guard.timeout
        if options.roster and self.timeout < 2 * self.period:
            raise RondoError(
                f"{options.roster}: guard.timeout should be at least two control periods, {2 * self.period:g} s"
            )
        self._check_flight()
        if options.roster and (
            implausible := next(implausible_lengths(roster, self.venue, self.lineup.lead.spec), None)
        ):
            raise YamlFile.read(Path(options.roster).expanduser()).error(*implausible)
        if taken := {member.name for member in roster.robots} & {*self.arena.object_names}:
            raise RondoError(f"{options.roster}: {min(taken)} names an object of the game; give the robot another name")
        self.robots = {member.name: member for member in roster.robots}
        self.logs = Path(options.logs).expanduser()

    @property
    def moving(self) -> list[str]:
        """The names of all that moves: blue, red, and then any ball or objects."""
        return [*self.robots, *([BALL] if self.pitch else self.arena.object_names)]

    def guard(self, name: str) -> Guard:
        """Of a robot that a policy drives, with that policy's limits."""
        return Guard(self.lineup.spec(name).limits, self.arena, self.roster.guard)

    def service(self, name: str, action: str) -> str:
        """Where a robot's policy node takes a request. A Crazyflie's driver has the name /<robot>/arm for itself."""
        return f"/{name}/policy/arm" if self.flight and action == "arm" else f"/{name}/{action}"

    def hardware(self, name: str) -> Hardware:
        """Of a robot that a policy drives."""
        policy, spec = self.lineup.policy(name), self.lineup.spec(name)
        profile = self._profile(path := self._profile_path(self.robots[name], spec))
        spec.require_robot(profile.robot, policy.path)
        if spec.limits.flight != self.flight:
            heights = [
                f"at {each.height:g} m" if each else "on the floor" for each in (spec.limits.flight, self.flight)
            ]
            raise RondoError(
                f"{policy.path} plays {heights[0]}, and {self.lineup.lead.path} {heights[1]}; "
                "the robots of a match must fly alike, or not at all"
            )
        if self.flight and profile.flight is None:
            raise RondoError(f"{path} has no 'flight', which {policy.path} needs in order to land")
        elsewhere = (IMAGE, TWIST.name, MESSAGES, *DERIVED_READINGS, *(["odometry"] if self.flight else []))
        signals, readings = [signal for signal in spec.readings if signal.name not in elsewhere], {}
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
        command = FieldMap(profile.command, WORLD_VELOCITY if self.flight else spec.outputs[0], f"{path}: command")
        return Hardware(command, readings, profile, camera, twist)

    def pose_sources(self) -> dict[str, PoseSource]:
        """For each robot, the ball and each obstacle that is not fixed, by its name in the log."""
        sources, mocap = {}, self.roster.mocap
        for name, member in self.robots.items():
            if member.mocap or not (member.start or self.flight):
                sources[name] = _tracked(mocap, member.mocap or name)
                continue
            path = self._profile_path(member, self.lineup.lead.spec)
            if (pose := self._profile(path).pose) is None:
                reason = "gives it a 'start'" if member.start else "gives it no 'mocap'"
                raise RondoError(f"{path} has no 'pose', which {name} needs since the roster {reason}")
            sources[name] = PoseSource(pose.resolve(name), pose, name, bool(member.start), member.start or (0, 0, 0))
        for name, obstacle in zip(self.arena.obstacle_names, self.roster.obstacles, strict=True):
            if obstacle.mocap:
                sources[name] = _tracked(mocap, obstacle.mocap)
        sources |= {name: _tracked(mocap, name) for name in self.arena.object_names}
        if self.pitch:
            sources[BALL] = _tracked(self.roster.ball, self.roster.ball.mocap)
        return sources

    def entrant(self, name: str) -> Entrant:
        """A robot that a policy drives, as its own node knows it."""
        policy = self.lineup.policy(name)
        credit = {"player": policy.path.name, "policy_sha256": policy.sha256}
        credit = {"player": PLAYER} if self.options.excite else credit
        return self._entrant(name, policy.spec).model_copy(update=credit)

    def match_info(self, known: Iterable[Entrant] = ()) -> MatchInfo:
        """Only the `known` robots are credited with a player: no other's file need be the one that is named here."""
        spec, entrants = self.lineup.lead.spec, {entrant.name: entrant for entrant in known}
        return MatchInfo(
            source="ros",
            game=self.game,
            rules_graph=spec.rules_graph if isinstance(self.game, CustomRules) else "",
            arena=self.arena,
            robots=tuple(entrants.get(name) or self._entrant(name, self.lineup.likely(name)) for name in self.robots),
            control_rate=spec.control_rate,
            recipe=spec.provenance.recipe,
        )

    def _entrant(self, name: str, spec: PolicySpec) -> Entrant:
        team, spec = self.roster.side_of(name), spec.for_shirt(self.roster.shirt_of(name))
        holonomic = spec.outputs[0].columns == VELOCITY.columns
        return Entrant(
            name=name, team=team, radius=spec.radius, model=spec.robot, joints=_joints(spec), holonomic=holonomic
        )

    def _check_flight(self) -> None:
        if not self.flight:
            return
        source, ceiling, least = self.options.roster, self.roster.guard.ceiling, self.flight.height + HEIGHT_TOLERANCE
        if self.timeout > SILENCE_SECONDS / 2:
            raise RondoError(
                f"{source}: guard.timeout should be at most {SILENCE_SECONDS / 2:g} s for drones, "
                f"which stop their motors after {SILENCE_SECONDS:g} s without a command"
            )
        if ceiling and ceiling <= least:
            raise RondoError(
                f"{source}: guard.ceiling should be over {least:g} m, as the policy flies at {self.flight.height:g} m"
            )

    def _venue(self) -> MatchConfig:
        lead, roster, source = self.lineup.lead, self.roster, self.options.roster or self.lineup.lead.path
        game, arena = lead.spec.game, lead.spec.arena
        if misfit := roster.misfit(game.name):
            raise RondoError(f"{lead.path} plays {game.name}, but {source} {misfit}; change the policy or the roster")
        changes = {**roster.arena.model_dump(exclude_unset=True), "obstacles": len(roster.obstacles)}
        values = {"game": game.model_dump() | roster.game, "arena": arena.model_dump() | changes}
        return validate(
            MatchConfig, values, YamlFile.read(Path(source).expanduser()) if self.options.roster else source
        )

    def simulated_camera(self, name: str) -> SimulatedCamera:
        """Of a robot whose policy has a camera: one that errs just as the roster says that the real one does."""
        camera, trained = self.hardware(name).camera, self.lineup.spec(name).camera
        assert camera and trained
        _, lens, colour = self._calibration(self.robots[name])
        return SimulatedCamera(trained, lens, colour, camera[0].swap_red_blue)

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
        if (choice := argument or key or NO_FILE) == NO_FILE:
            return None
        return (Path() if argument else self.lineup.folder) / Path(choice).expanduser()

    def _profile(self, path: Path) -> Profile:
        profile = read_profile(path)
        return profile.namespaced() if self.roster.namespaced else profile

    def _profile_path(self, member: Member, spec: PolicySpec) -> Path:
        robot = spec.for_shirt(self.roster.shirt_of(member.name)).robot
        choice = self.options.profile or member.profile or self.roster.profile or robot
        return locate_profile(choice, Path() if self.options.profile else self.lineup.folder)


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


def _tracked(settings: MocapTopic, body: str) -> PoseSource:
    return PoseSource(settings.resolve(body), settings, body)


def _joints(spec: PolicySpec) -> tuple[str, ...]:
    return spec.outputs[0].columns if spec.limits.poses else ()
