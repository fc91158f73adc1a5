"""Holds what Newton's solver has been given against the MJCF, so that nothing is lost on the way unnoticed."""

import mujoco
import numpy as np
from newton.solvers import SolverMuJoCo

from . import Refusal
from .counterparts import Places
from .fields import Fields, inertia_matrices

COMPARED = {
    "body": ("mass", "ipos", "gravcomp"),
    "geom": ("type", "condim", "priority", "friction", "solmix", "solref", "solimp", "margin", "gap", "rbound"),
    "jnt": ("type", "limited", "stiffness"),
    "dof": ("armature", "damping", "frictionloss", "solref", "solimp"),
    "actuator": ("dyntype", "gaintype", "biastype", "biasprm", "gear", "forcelimited", "forcerange"),
}
CHECKED_APART = ("body_inertia", "body_pos", "geom_pos", "geom_size", "actuator_gainprm")
COUNTS = {
    "nv": "degrees of freedom",
    "na": "actuator states",
    "neq": "equalities",
    "ntendon": "tendons",
    "npair": "contact pairs",
    "nflex": "flexes",
}


def require_order(model: mujoco.MjModel, names: dict[str, list[str]]) -> None:
    """Rondo's arrays follow its own compilation of the scene."""
    for kind, wanted in names.items():
        if [getattr(model, kind)(name).id for name in wanted] != list(range(len(wanted))):
            raise Refusal(f"cannot run this scene: MuJoCo {mujoco.__version__} puts each {kind} in another order")


def audit(fields: Fields, places: dict[str, Places], solver: SolverMuJoCo) -> None:
    model, theirs = fields.model, solver.mj_model
    compared = [f"{kind}_{name}" for kind, names in COMPARED.items() for name in names]
    if unknown := set(fields.varied) - {*compared, *CHECKED_APART}:
        raise Refusal(f"cannot vary {min(unknown)} from world to world; use --backend warp")
    for count, things in COUNTS.items():
        if getattr(model, count) != getattr(theirs, count):
            raise Refusal(
                f"would have {getattr(theirs, count)} {things} where the MJCF has {getattr(model, count)}; "
                "take them out of robot.mjcf, or use --backend warp"
            )

    def both(name: str) -> tuple[np.ndarray, np.ndarray]:
        """`[world, element, ...]`: what the MJCF asks for, and what the solver has."""
        where, got = places[name.split("_")[0]], getattr(solver.mjw_model, name).numpy()
        wanted = fields[name]
        return wanted[:, where.mjcf], (got if got.ndim == wanted.ndim else got[None])[:, where.solver]

    def require(name: str, wanted: np.ndarray, got: np.ndarray, among: np.ndarray | bool = True) -> None:
        """Values are compared relative to the largest of their element's."""
        wanted, got = np.broadcast_arrays(wanted.astype(float), got)
        within = tuple(range(2, wanted.ndim))
        wrong = (abs(got - wanted) > 1e-3 * abs(wanted).max(within, keepdims=True) + 1e-8).any(within) & among
        for world, element in np.argwhere(wrong)[:1]:
            kind = name.split("_")[0]
            index = places[kind].mjcf[element]
            owner = model.jnt(model.dof_jntid[index]) if kind == "dof" else getattr(model, kind)(index)
            raise Refusal(
                f"would give '{owner.name}' a {name} of {got[world, element].round(6).tolist()}, not "
                f"{wanted[world, element].round(6).tolist()}; change it in robot.mjcf, or use --backend warp"
            )

    for name in compared:
        require(name, *both(name))
    require("body_inertia", *map(inertia_matrices, both("body_inertia"), both("body_iquat")))
    require("body_pos", *both("body_pos"), model.body_parentid[places["body"].mjcf] > 0)
    limited = model.jnt_limited[places["jnt"].mjcf].astype(bool)
    for name in ("jnt_range", "jnt_solref", "jnt_solimp"):
        require(name, *both(name), limited)
    geoms, (size, got) = places["geom"], both("geom_size")
    primitive = ~np.isin(model.geom_type[geoms.mjcf], [mujoco.mjtGeom.mjGEOM_PLANE, mujoco.mjtGeom.mjGEOM_MESH])
    require("geom_size", size, got * (size > 0), primitive)
    require("geom_pos", *both("geom_pos"), (fields["geom_pos"] != model.geom_pos).any((0, 2))[geoms.mjcf])
    for one, other in geoms.mjcf[np.argwhere(_may_meet(model, geoms.mjcf) != _may_meet(theirs, geoms.solver))[:1]]:
        raise Refusal(
            f"cannot keep whether '{model.geom(one).name}' meets '{model.geom(other).name}'; simplify the collision "
            "bits in robot.mjcf, or use --backend warp"
        )


def _may_meet(model: mujoco.MjModel, geoms: np.ndarray) -> np.ndarray:
    """`[geom, geom]`, by all of MuJoCo's filters."""
    body = model.geom_bodyid[geoms]
    weld = model.body_weldid[body]
    parent, moves = model.body_weldid[model.body_parentid[weld]], model.body_dofnum[weld] > 0
    apart = (weld[:, None] == weld) | (parent[:, None] == weld) & (weld > 0) | ~(moves[:, None] | moves)
    apart |= np.isin((body[:, None] << 16) + body, model.exclude_signature)
    match = model.geom_contype[geoms, None] & model.geom_conaffinity[geoms] != 0
    return (match | match.T) & ~apart & ~apart.T
