"""MuJoCo's own OpenGL renderer in the place of Rondo's, drawing the game inside the model of a synthetic lab.

It is given the same poses, mounting and paint, and its frames get the same film. The lab's own lights light them.
"""

from itertools import pairwise

import cv2
import mujoco
import numpy as np
import torch

from rondo_calibration.labs.interior import add_lab
from rondo_core.arena import PlayingArea
from rondo_core.lens import FROM_OPTICAL
from rondo_sim.env.environment import Environment
from rondo_sim.sensors.camera.renderer import BOARD_HEIGHT, Views
from rondo_sim.sensors.camera.shapes import visible_shapes
from rondo_sim.world.builder import specify

OVERSAMPLING = 4
WIDEST, LARGEST = np.tan(np.radians(80)), 240
"""A pinhole would need megapixels for a fisheye's corners. It ends at this slope, and this many pixels off its axis."""
FROM_OPENGL = FROM_OPTICAL * [1, -1, -1]
EVENING = np.array([0.7, 0.58, 0.42])
CORNERS = np.array([np.roll([0.8507 * a, 0.5257 * b, 0], n) for a in (1, -1) for b in (1, -1) for n in range(3)])


def _add_markings(spec: mujoco.MjSpec, area: PlayingArea) -> None:
    thin = {"type": mujoco.mjtGeom.mjGEOM_BOX, "contype": 0, "conaffinity": 0}
    spec.worldbody.add_geom(name="carpet", size=[*np.divide(area.arena.size, 2), 0.001], **thin)
    ring = np.exp(2j * np.pi * np.arange(33) / 32)
    arcs = [pair for centre, radius in area.circles for pair in pairwise(centre + radius * ring)]
    for index, (start, end) in enumerate(area.lines + arcs):
        middle, turn = (start + end) / 2, np.angle(end - start) / 2
        pose = {"pos": [middle.real, middle.imag, 0], "quat": [np.cos(turn), 0, 0, np.sin(turn)]}
        spec.worldbody.add_geom(name=f"marking{index}", size=[abs(end - start) / 2, 0.1, 0.002], **pose, **thin)


class MujocoCamera:
    """It draws a pinhole's picture that holds the lens's whole view, and looks each of the lens's rays up in that."""

    def __init__(self, env: Environment, lab: str, evening: bool = False) -> None:
        """In the `evening` the lab's lights are dimmer and warmer, and come from other sides."""
        assert env.cameras is not None
        lens, scene = env.cameras.lens, env.simulation.scene
        self._env, self._ticks = env, -1
        spec = specify(env.scenario)
        spec.geom("floor").group = 3
        half = np.array([*env.scenario.arena.size, BOARD_HEIGHT]) / 2
        for index, outwards in enumerate(np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])):
            size, position = np.where(outwards, 0.005, half), outwards * (half + 0.005) + [0, 0, half[2]]
            spec.worldbody.add_geom(name=f"board{index}", type=mujoco.mjtGeom.mjGEOM_BOX, size=size, pos=position)
        _add_markings(spec, env.scenario.area)
        for ball in scene.balls:
            for index in range(len(CORNERS)):
                spec.body(ball).add_geom(name=f"{ball}/patch{index}", size=[0.01, 0, 0], contype=0, conaffinity=0)
        own = len(spec.worldbody.geoms)
        add_lab(spec, lab)
        for geom in spec.worldbody.geoms[own:]:
            geom.pos, geom.size = (env.scenario.camera.enlarge * each for each in (geom.pos, geom.size))
        fine = lens.resized(OVERSAMPLING * lens.width, OVERSAMPLING * lens.height)
        rays = fine.rays()
        slopes = (rays[..., :2] / rays[..., 2:]).clip(-WIDEST, WIDEST)
        focal = min(fine.fy, LARGEST / np.abs(slopes).max())
        pixels = slopes * focal
        columns, rows = np.ceil(np.abs(pixels).max((0, 1)) + 0.499).astype(int).tolist()
        self._lookup = (pixels + np.array([columns, rows]) - 0.5).astype(np.float32)
        spec.worldbody.add_camera(fovy=np.degrees(2 * np.arctan(rows / focal)))
        spec.visual.global_.offwidth, spec.visual.global_.offheight = 2 * columns, 2 * rows
        spec.visual.quality.offsamples = 0
        self._model = model = spec.compile()
        self._data, self._size = mujoco.MjData(model), (lens.width, lens.height)
        self._renderer = mujoco.Renderer(model, 2 * rows, 2 * columns)
        self._boards = [model.geom(f"board{index}").id for index in range(4)]
        self._free = model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE, None] + np.arange(7)
        self._shapes = shapes = visible_shapes(scene.model)
        # The lab's geoms come last among their body's, and so shift those of every later body.
        body = scene.model.geom_bodyid[shapes.geom]
        self._geoms = shapes.geom - scene.model.body_geomadr[body] + model.body_geomadr[body]
        self._sizes = model.geom_size[self._geoms].copy()
        self._lines = [index for index in range(model.ngeom) if model.geom(index).name.startswith("marking")]
        self._patches = {
            list(shapes.geom).index(scene.model.geom(ball).id): [model.geom(f"{ball}/patch{n}").id for n in range(12)]
            for ball in scene.balls
        }
        model.geom_sameframe[[each for own in self._patches.values() for each in own]] = 0
        model.geom_group[self._boards] = 3 * (not env.scenario.area.walled)
        for name in scene.names:
            for joint, angle in env.robot.drive.stance.items():
                self._data.joint(f"{name}/{joint}").qpos = angle
        if evening:
            model.light_diffuse[:] *= EVENING
            model.light_ambient[:] *= EVENING
            model.light_dir[:, :2] = model.light_dir[:, 1::-1] * [-1, 1]

    def draw(self, views: Views) -> torch.Tensor:
        """Only a world's first episode is scored, so the later ones are left black."""
        self._ticks += 1
        first = (self._env.steps == self._ticks).repeat_interleave(len(views.viewer) // self._env.worlds)
        frames = torch.zeros(len(first), *self._size[::-1], 3)
        for row in first.nonzero()[:, 0]:
            self._lay(*(values[row].numpy() for values in (views.floor, views.lines, views.paint, views.patches)))
            own = (values[row] for values in (views.poses, views.viewer, views.mount, views.boards, views.paint))
            frames[row] = torch.tensor(self._draw(*(values.double().numpy() for values in own))) / 255
        return frames

    def _lay(self, floor, lines, paint, patches) -> None:
        model = self._model
        model.geom("carpet").rgba, model.geom_rgba[self._lines] = floor, [*lines[:3], lines[3] > 0]
        model.geom_size[self._lines, 1] = lines[3] / 2
        for shape, geoms in self._patches.items():
            # A small sphere that stands a little proud of the ball, and cuts it at a patch's edge.
            radius, edge = self._sizes[shape, 0] * paint[shape, 3], 1 - patches[shape, 3] / 6
            model.geom_pos[geoms] = 0.3 * radius * CORNERS
            model.geom_size[geoms, 0] = radius * np.sqrt(1.09 - 0.6 * edge)
            model.geom_rgba[geoms] = [*patches[shape, :3], patches[shape, 3] > 0]

    def _draw(self, poses, viewer, mount, boards, paint) -> np.ndarray:
        model, data = self._model, self._data
        data.qpos[self._free], data.mocap_pos[:] = poses[: len(self._free)], poses[len(self._free) : -1, :3]
        model.geom_rgba[self._boards, :3], model.geom_rgba[self._geoms, :3] = boards, paint[:, :3]
        model.geom_size[self._geoms] = self._sizes * paint[:, 3:]
        model.geom_group[self._geoms] = np.where(self._shapes.body == viewer, 3, 0)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        body, turn = poses[int(viewer)], np.zeros(4)
        mujoco.mju_normalize4(body[3:])
        mujoco.mju_mulPose(data.cam_xpos[0], turn, body[:3], body[3:], mount[:3], mount[3:])
        mujoco.mju_quat2Mat(data.cam_xmat[0], turn)
        data.cam_xmat[0] = (data.cam_xmat[0].reshape(3, 3) @ FROM_OPENGL).ravel()
        self._renderer.update_scene(data, camera=0)
        picture = cv2.remap(self._renderer.render(), self._lookup, None, cv2.INTER_LINEAR)
        return cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
