"""Every adapter, by name, and the one that a recipe gives a team."""

from collections.abc import Callable
from functools import partial

from rondo_core.code_names import names_code
from rondo_core.guard import CollisionSettings
from rondo_policies.adapters.adapter import Adapter, AdapterWrapper
from rondo_policies.adapters.game import GameAdapter, TargetsAdapter
from rondo_policies.adapters.hide_and_seek import HideAndSeekAdapter
from rondo_policies.adapters.legged import LeggedAdapter
from rondo_policies.adapters.legged_pixels import LeggedPixelAdapter
from rondo_policies.adapters.mixed import MixedAdapter
from rondo_policies.adapters.navigation import NavigationAdapter
from rondo_policies.adapters.observations import WithObservations
from rondo_policies.adapters.pixels import PixelAdapter
from rondo_policies.adapters.planar import PlanarAdapter
from rondo_policies.adapters.scan import ScanFeatures
from rondo_policies.adapters.scan_tracking import ScanTracking
from rondo_policies.adapters.soccer import SoccerAdapter
from rondo_policies.adapters.tracking import TrackingAdapter
from rondo_policies.config.priors import Priors
from rondo_policies.config.settings import Training
from rondo_sim.common.custom_code import named_code
from rondo_sim.env.scenario import Scenario
from rondo_sim.sensors.lidar.silhouette import silhouette
from rondo_sim.tasks.custom.rules import CheckedGame


def _planar(kind: type[PlanarAdapter], scenario: Scenario, settings: Training, team: int) -> Adapter:
    network, kit = settings.network, scenario.kit(team)
    horizon, largest = scenario.senses.range / 2 if network.local else None, max(body.radius for body in kit)
    priors = settings.priors.model_copy(update={"approach": None})  # It only sets the first weights.
    speaks, camera = network.message > 0, bool(scenario.camera)
    adapters = [
        kind(body, settings.barrier, priors, camera, largest - body.radius, horizon, speaks, network.radial)
        for body in kit
    ]
    return MixedAdapter(adapters[0], tuple(adapters)) if len(set(kit)) > 1 else adapters[0]


def _in_a_game(kind: type[TargetsAdapter], scenario: Scenario, settings: Training, team: int) -> Adapter:
    named, objects = settings.priors, scenario.arena.object_names
    priors = Priors(approach=named.approach, search=named.search, claim=named.claim)
    inner, nearest = _planar(PlanarAdapter, scenario, settings, team), scenario.senses.neighbours
    steered = settings.network.encoder == "steering"
    return kind(inner, scenario.game, team, nearest, tuple(objects), priors, CheckedGame(scenario), steered)


def _hide_and_seek(scenario: Scenario, settings: Training, team: int) -> Adapter:
    sight, lidar = scenario.area.sight, scenario.sensors.lidar
    assert sight and lidar
    inner, boxes = _planar(PlanarAdapter, scenario, settings, team), scenario.arena.objects
    return HideAndSeekAdapter(inner, sight.range, min(lidar.range, sight.range), tuple(each.reach for each in boxes))


def _pursuit(scenario: Scenario, settings: Training, team: int) -> Adapter:
    if scenario.area.tracks(team):
        return _planar(PlanarAdapter, scenario, settings, team)
    # It must steer clear of where the collision monitor would stop it, as that only brakes.
    barrier = settings.barrier.model_copy(update={"margin": settings.barrier.margin + CollisionSettings().margin})
    inner = _planar(PlanarAdapter, scenario, settings.model_copy(update={"barrier": barrier}), team)
    return ScanTracking(inner, silhouette(scenario), scenario.arena.obstacle_radius, settings.barrier.enabled)


ADAPTERS: dict[str, Callable[[Scenario, Training, int], Adapter]] = {
    "planar": _pursuit,
    "soccer": partial(_planar, SoccerAdapter),
    "tracking": TrackingAdapter.of,
    "navigation": NavigationAdapter.of,
    "hide-and-seek": _hide_and_seek,
    "game": partial(_in_a_game, GameAdapter),
    "targets": partial(_in_a_game, TargetsAdapter),
}
LOCOMOTION: dict[str, Callable[[Scenario, Training, int, Adapter | None], Adapter]] = {"legged": LeggedAdapter.of}
"""By `Drive.locomotion`. Each moves a body where one of `ADAPTERS` steers."""


def adapter_of(scenario: Scenario, settings: Training, team: int) -> Adapter:
    chosen = settings.adapter or scenario.task.adapter
    in_the_arena = ADAPTERS[scenario.task.adapter if names_code(chosen) else chosen]
    pixels = scenario.camera and settings.sight.from_pixels
    sightless = scenario.model_copy(update={"camera": None})
    if locomotion := scenario.kit(team)[0].drive.locomotion:  # That adapter looks after the camera.
        tactics = in_the_arena(sightless, settings, team) if scenario.has_arena else None
        adapter = LOCOMOTION[locomotion](scenario, settings, team, tactics)
        if isinstance(adapter, LeggedAdapter) and pixels:
            adapter = LeggedPixelAdapter.beside(adapter, settings.sight.fixed_head)
    elif pixels:
        adapter = PixelAdapter(in_the_arena(sightless, settings, team))
    else:
        adapter = in_the_arena(scenario, settings, team)
    sensors = tuple(signal.name for signal in scenario.custom_signals)
    observations = tuple(named_code(code, "training.observations") for code in settings.observations)
    if (lidar := scenario.sensors.lidar) and not adapter.reads_the_scan:
        observations += (ScanFeatures(lidar.range),)
    if sensors or observations:
        adapter = WithObservations(adapter, sensors, observations)
    return named_code(chosen, "training.adapter", AdapterWrapper)(adapter) if names_code(chosen) else adapter
