"""MuJoCo's own OpenGL renderer in the place of Rondo's, drawing the game inside the model of a synthetic lab.

It is given the same poses, mounting and paint, and its frames get the same film. The lab's own lights light them.
"""

import cv2
import mujoco
import numpy as np
import torch

from rondo_calibration.labs.interior import add_lab
from rondo_core.lens import FROM_OPTICAL
from rondo_sim.env.environment import Environment
from rondo_sim.sensors.camera.renderer import BOARD_HEIGHT, Views
from rondo_sim.sensors.camera.shapes import visible_shapes
from rondo_sim.world.builder import specify

OVERSAMPLING = 4
WIDEST, LARGEST = np.tan(np.radians(80)), 240
"""A pinhole would need megapixels for a fisheye's corners. It ends at this slope, and this many pixels off its axis."""
FROM_OPENGL = FROM_OPTICAL * [1, -1, -1]


class MujocoCamera:
    """It draws a pinhole's picture that holds the lens's whole view, and looks each of the lens's rays up in that."""

    def __init__(self, env: Environment, lab: str) -> None:
        assert env.cameras is not None
        lens, scene = env.cameras.lens, env.simulation.scene
        self._env, self._ticks = env, -1
        spec = specify(env.scenario)
        spec.geom("floor").group = 3
        half = np.array([*env.scenario.arena.size, BOARD_HEIGHT]) / 2
        for index, outwards in enumerate(np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])):
            size, position = np.where(outwards, 0.005, half), outwards * (half + 0.005) + [0, 0, half[2]]
            spec.worldbody.add_geom(name=f"board{index}", type=mujoco.mjtGeom.mjGEOM_BOX, size=size, pos=position)
        add_lab(spec, lab)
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

    def draw(self, views: Views) -> torch.Tensor:
        """Only a world's first episode is scored, so the later ones are left black."""
        self._ticks += 1
        first = (self._env.steps == self._ticks).repeat_interleave(len(views.viewer) // self._env.worlds)
        frames = torch.zeros(len(first), *self._size[::-1], 3)
        for row in first.nonzero()[:, 0]:
            own = (values[row] for values in (views.poses, views.viewer, views.mount, views.boards, views.paint))
            frames[row] = torch.tensor(self._draw(*(values.double().numpy() for values in own))) / 255
        return frames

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
