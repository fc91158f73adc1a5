"""One Isaac Lab scene, stepped in MuJoCo's terms."""

import gc
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mujoco
import numpy as np
import torch
import warp as wp
from isaaclab.assets import AssetBaseCfg
from isaaclab.scene import InteractiveScene, InteractiveSceneCfg
from isaaclab.sim import SimulationCfg, SimulationContext, UsdFileCfg
from isaaclab.utils.configclass import configclass
from isaaclab_newton.physics import MJWarpSolverCfg, NewtonBuilderCfg, NewtonCfg, NewtonManager
from mujoco_warp import OverflowType
from pxr import UsdUtils
from torch import Tensor

from .actuators import Actuators
from .assets import Asset, asset_cfg
from .audit import audit, require_order
from .counterparts import counterparts
from .fields import Fields, set_fields
from .obstacles import Obstacles
from .turn import Turn
from .usd import Converted, convert

SCENE = "{ENV_REGEX_NS}/Scene"
OUT_OF_ROOM = (
    OverflowType.NEFC | OverflowType.NJMAX_NNZ | OverflowType.BROADPHASE | OverflowType.NARROWPHASE | OverflowType.CCD
)
MOST_DENSE_DOFS = 32
"""With more, mujoco-warp takes a sparse Jacobian unasked."""


class Lab:
    def __init__(
        self,
        mjcf: str,
        names: dict[str, list[str]],
        worlds: int,
        fields: dict[str, np.ndarray],
        capacity: dict[str, int],
        device: str,
    ) -> None:
        model = mujoco.MjModel.from_xml_string(mjcf)
        require_order(model, names)
        gc.collect()  # Earlier simulations are full of cycles, and large.
        self._turn, self._device = Turn(), wp.get_device(device)
        with self._turn.taken(), self._on_warps_stream(), tempfile.TemporaryDirectory(prefix="rondo-usd-") as folder:
            usd = convert(mjcf, model, Path(folder))
            self._sim = SimulationContext(_simulation_cfg(model, capacity, device))
            try:
                self._build(usd, Fields(model, worlds, fields), device)
            finally:
                UsdUtils.StageCache.Get().Erase(self._sim.stage)  # Or it would outlive this object.
        self._state = [torch.full((worlds, size), torch.nan, device=device) for size in (model.nq, model.nv)]
        """qpos and qvel, as the last step left them."""

    @torch.inference_mode()
    def step(self, qpos: Tensor, qvel: Tensor, mocap_pos: Tensor, controls: Tensor) -> None:
        """Advance `qpos` and `qvel` in place, with the controls `[substep, world, actuator]`."""
        sim, scene, state = self._sim, self._scene, self._state
        with self._turn.taken(), self._on_warps_stream():
            # A write makes the solver forget its last solution, so worlds that Rondo has not touched are left alone.
            touched = (qpos != state[0]).any(1) | (qvel != state[1]).any(1)
            for asset in self._assets:
                asset.write(qpos, qvel, wp.from_torch(touched))
            self._obstacles.move(mocap_pos)
            self._overflow.zero_()
            for ctrl in controls:
                self._actuators.command(ctrl)
                scene.write_data_to_sim()
                sim.step(render=False)
            scene.update(len(controls) * sim.get_physics_dt())
            for asset in self._assets:
                asset.read(*state)
            state[0].masked_fill_((self._overflow & int(OUT_OF_ROOM) != 0)[:, None], torch.nan)
            qpos.copy_(state[0])
            qvel.copy_(state[1])

    def _build(self, usd: Converted, wanted: Fields, device: str) -> None:
        model = wanted.model
        # Newton's worlds never meet, so they can all lie at the origin, where floats are finest.
        cfg = InteractiveSceneCfg(num_envs=wanted.worlds, env_spacing=0.0)
        cfg.arena = AssetBaseCfg(prim_path=SCENE, spawn=UsdFileCfg(usd_path=str(usd.file)))
        roots = [body for body in usd.bodies if model.body_parentid[body] == 0]
        for root in roots:
            setattr(cfg, f"body_{root}", asset_cfg(model, root, f"{SCENE}/{usd.bodies[root]}"))
        self._scene = scene = InteractiveScene(cfg)
        # Newton heeds collision bits only if it is told that they all come from one MJCF.
        builder = self._sim.get_or_create_backend(NewtonBuilderCfg(physics_cfg=self._sim.cfg.physics))
        builder.custom_attributes["mujoco:collision_mask_domain"].default = 0
        self._sim.reset()

        solver = NewtonManager._solver
        solver.mjw_model.opt.warn_overflow = False  # Its kernels would print into `--json` output.
        places = counterparts(model, usd, solver, f"{scene.env_prim_paths[0]}/Scene")
        set_fields(wanted, places, solver)
        audit(wanted, places, solver)
        self._assets = [Asset(model, root, scene[f"body_{root}"], places["dof"]) for root in roots]
        self._obstacles = Obstacles(model, places["body"], solver, device)
        self._actuators = Actuators(wanted, self._assets, device)
        self._overflow = wp.to_torch(solver.mjw_data.overflow)

    @contextmanager
    def _on_warps_stream(self) -> Iterator[None]:
        """Isaac Lab mixes torch and Warp freely, so on CUDA they share a stream. The waits are on the device."""
        if not self._device.is_cuda:
            yield
            return
        ours, theirs = wp.stream_to_torch(self._device), torch.cuda.current_stream(str(self._device))
        ours.wait_stream(theirs)
        with torch.cuda.stream(ours):
            yield
        theirs.wait_stream(ours)


@configclass
class SolverCfg(MJWarpSolverCfg):
    """With two more of the arguments that Newton's solver takes."""

    jacobian: str = "auto"
    njmax_nnz: int | None = None


def _simulation_cfg(model: mujoco.MjModel, capacity: dict[str, int], device: str) -> SimulationCfg:
    def name(kind: type, value: int) -> str:
        return kind(value).name.split("_")[1].lower()

    option = model.opt
    solver = SolverCfg(
        integrator=name(mujoco.mjtIntegrator, option.integrator),
        cone=name(mujoco.mjtCone, option.cone),
        solver=name(mujoco.mjtSolver, option.solver),
        **{key: getattr(option, key) for key in ("iterations", "ls_iterations", "tolerance", "impratio")},
        enable_multiccd=not option.disableflags & mujoco.mjtDisableBit.mjDSBL_MULTICCD,
        disable_sensors=True,
        **capacity,
    )
    if device == "cpu" and option.cone == mujoco.mjtCone.mjCONE_ELLIPTIC and model.nv <= MOST_DENSE_DOFS:
        # The dense Hessian of elliptic cones takes a thread for each of its entries and each place for a contact,
        # filled or not, and a CPU runs them one by one. The sparse one is the same sum, over the contacts that exist.
        solver.jacobian, solver.njmax_nnz = "sparse", capacity["njmax"] * model.nv
    physics = NewtonCfg(solver_cfg=solver, load_visual_shapes=False)
    gravity = tuple(option.gravity.tolist())
    return SimulationCfg(
        device=device,
        dt=option.timestep,
        gravity=gravity,
        physics=physics,
        create_stage_in_memory=True,
        save_logs_to_file=False,
    )
