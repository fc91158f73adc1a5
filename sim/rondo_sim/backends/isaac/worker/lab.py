"""One Isaac Lab scene, stepped in MuJoCo's terms."""

import tempfile
from pathlib import Path

import mujoco
import numpy as np
import torch
import warp as wp
from isaaclab.assets import AssetBaseCfg
from isaaclab.scene import InteractiveScene, InteractiveSceneCfg
from isaaclab.sim import SimulationCfg, SimulationContext, UsdFileCfg
from isaaclab_newton.physics import MJWarpSolverCfg, NewtonBuilderCfg, NewtonCfg, NewtonManager
from mujoco_warp import OverflowType

from .actuators import Actuators
from .assets import Asset, asset_cfg
from .audit import audit, require_order
from .counterparts import counterparts
from .fields import Fields, set_fields
from .usd import convert

SCENE = "{ENV_REGEX_NS}/Scene"
OUT_OF_ROOM = OverflowType.NEFC | OverflowType.NJMAX_NNZ | OverflowType.BROADPHASE | OverflowType.NARROWPHASE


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
        usd = convert(mjcf, model, Path(tempfile.mkdtemp(dir=Path.cwd())))
        self._sim = SimulationContext(_simulation_cfg(model.opt, capacity, device))
        # Newton's worlds never meet, so they can all lie at the origin, where floats are finest.
        cfg = InteractiveSceneCfg(num_envs=worlds, env_spacing=0.0)
        cfg.arena = AssetBaseCfg(prim_path=SCENE, spawn=UsdFileCfg(usd_path=str(usd.file)))
        roots = [body for body in usd.bodies if model.body_parentid[body] == 0]
        for root in roots:
            setattr(cfg, f"body_{root}", asset_cfg(model, root, f"{SCENE}/{usd.bodies[root]}"))
        self._scene = scene = InteractiveScene(cfg)
        # Newton heeds collision bits only if it is told that they all come from one MJCF.
        builder = self._sim.get_or_create_backend(NewtonBuilderCfg(physics_cfg=self._sim.cfg.physics))
        builder.custom_attributes["mujoco:collision_mask_domain"].default = 0
        self._sim.reset()

        self._solver = solver = NewtonManager._solver
        places = counterparts(model, usd, solver, f"{scene.env_prim_paths[0]}/Scene")
        wanted = Fields(model, worlds, fields)
        set_fields(wanted, places, solver)
        audit(wanted, places, solver)
        self._assets = [Asset(model, root, scene[f"body_{root}"], places["dof"]) for root in roots]
        self._actuators = Actuators(wanted, self._assets, device)
        self._state = [torch.full((worlds, size), torch.nan, device=device) for size in (model.nq, model.nv)]
        self._mocap_pos = torch.full((worlds, model.nmocap, 3), torch.nan, device=device)

    def step(self, sent: list[np.ndarray]) -> tuple[np.ndarray, ...]:
        """From qpos, qvel, mocap_pos and the controls `[substep, world, actuator]` to the new qpos and qvel."""
        sim, scene, state = self._sim, self._scene, self._state
        qpos, qvel, mocap_pos, controls = (torch.tensor(each, device=sim.device) for each in sent)
        # A write makes the solver forget its last solution, so worlds that Rondo has not touched are left alone.
        touched = (qpos != state[0]).any(1) | (qvel != state[1]).any(1)
        if touched.any():
            for asset in self._assets:
                asset.write(qpos, qvel, wp.from_torch(touched))
        if not torch.equal(mocap_pos, self._mocap_pos):
            self._mocap_pos = mocap_pos
            for asset in self._assets:
                asset.move(mocap_pos)
        overflow = wp.to_torch(self._solver.mjw_data.overflow).zero_()
        for ctrl in controls:
            self._actuators.command(ctrl)
            scene.write_data_to_sim()
            sim.step(render=False)
        scene.update(len(controls) * sim.get_physics_dt())
        for asset in self._assets:
            asset.read(*state)
        state[0][overflow & int(OUT_OF_ROOM | OverflowType.CCD) != 0] = torch.nan
        return tuple(each.cpu().numpy() for each in state)


def _simulation_cfg(option: mujoco.MjOption, capacity: dict[str, int], device: str) -> SimulationCfg:
    def name(kind: type, value: int) -> str:
        return kind(value).name.split("_")[1].lower()

    solver = MJWarpSolverCfg(
        integrator=name(mujoco.mjtIntegrator, option.integrator),
        cone=name(mujoco.mjtCone, option.cone),
        solver=name(mujoco.mjtSolver, option.solver),
        **{key: getattr(option, key) for key in ("iterations", "ls_iterations", "tolerance", "impratio")},
        enable_multiccd=not option.disableflags & mujoco.mjtDisableBit.mjDSBL_MULTICCD,
        disable_sensors=True,
        **capacity,
    )
    physics = NewtonCfg(solver_cfg=solver, load_visual_shapes=False)
    gravity = tuple(option.gravity.tolist())
    return SimulationCfg(device=device, dt=option.timestep, gravity=gravity, physics=physics, save_logs_to_file=False)
