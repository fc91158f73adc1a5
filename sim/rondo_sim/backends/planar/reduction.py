"""From a MuJoCo model, and the fields in which its worlds differ, to the kernel's tables."""

from typing import Any

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_sim.backends.delays import lags
from rondo_sim.backends.planar.loads import Load, at_rest, floors, loads
from rondo_sim.backends.planar.tables import BALL, FIXED, FREE, MOCAP, SLIDING, Body, Motor, Shape, Support
from rondo_sim.common.footprint import footprint

Row = dict[str, Any]
"""Values by field. Each is for all worlds, or has them as a further first axis."""
JOINTS, GEOMS = mujoco.mjtJoint, mujoco.mjtGeom
SLIDING_JOINTS = [JOINTS.mjJNT_SLIDE, JOINTS.mjJNT_SLIDE, JOINTS.mjJNT_HINGE, JOINTS.mjJNT_SLIDE]
ON_A_JOINT = mujoco.mjtTrn.mjTRN_JOINT, mujoco.mjtTrn.mjTRN_JOINTINPARENT
LOWEST = 0.02
"""A fixture that is lower than this, in metres, might be driven over."""
MEND = "the planar backend has only plain wheels, planar bodies, balls and boxes on a flat floor; use --backend mujoco"


class Reduction:
    """Joints that are no wheels are held at rest, and a caster that swivels slides without friction."""

    def __init__(self, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray]) -> None:
        self._model, self._worlds, self._fields, self._data = model, worlds, fields, (data := at_rest(model))
        for index in np.flatnonzero(~np.isin(model.actuator_trntype, ON_A_JOINT)):
            raise RondoError(f"the actuator '{model.actuator(index).name}' is on no joint, and {MEND}")
        for index in np.flatnonzero(model.actuator_dyntype):
            raise RondoError(f"the actuator '{model.actuator(index).name}' has dynamics of its own, and {MEND}")
        if model.neq or model.ntendon:
            raise RondoError(f"the model couples joints by equalities or tendons, and {MEND}")
        self._actuators = dict(zip(model.actuator_trnid[:, 0].tolist(), range(model.nu), strict=True))
        self._lags, self._loads = lags(model, self._field("actuator_delay")), loads(model, data)
        self._rows: dict[Any, list[Row]] = {Body: [], Shape: [], Support: [], Motor: []}

        floor = floors(model, data)
        kinds, meets = (np.bitwise_or.reduce(bits[~floor]) for bits in (model.geom_contype, model.geom_conaffinity))
        solids = np.flatnonzero(~floor & ((model.geom_contype & meets) | (model.geom_conaffinity & kinds) > 0))
        tops = np.flatnonzero(model.body_parentid == 0)[1:]
        moving, mocap = tops[model.body_jntnum[tops] > 0], tops[model.body_mocapid[tops] >= 0]
        owners = np.where(np.isin(model.body_rootid, [*moving, *mocap]), model.body_rootid, 0)
        for joint in np.flatnonzero(owners[model.jnt_bodyid] == 0):
            raise RondoError(f"the joint '{model.joint(joint).name}' is on a fixture, and {MEND}")
        for root in (*moving, *mocap, 0):
            self._add_body(root, np.flatnonzero(owners == root), solids[owners[model.geom_bodyid[solids]] == root])
        self.moving = len(moving)
        self.idle = sorted({*range(model.nu)} - {motor["ctrl"] for motor in self._rows[Motor]})
        """The actuators that drive no wheel."""
        normals = np.broadcast_to(data.geom_xmat[floor][:, 2::3], (worlds, floor.sum(), 3))
        heights = (normals * (data.geom_xpos[floor] + self._moved(floor))).sum(-1, keepdims=True)
        slopes = np.concatenate([-normals[..., :2], heights], -1) / normals[..., 2:]
        self.slopes = slopes[:, slopes.any((0, 2))]
        """`[world, slope, 3]`"""

    def table(self, kind: Any) -> np.ndarray:
        """`[world, row]`, of one of the structures."""
        table = np.zeros((self._worlds, len(self._rows[kind])), kind.numpy_dtype())
        for index, row in enumerate(self._rows[kind]):
            for name, values in row.items():
                table[name][:, index] = values
        return table

    def _field(self, name: str) -> np.ndarray:
        """With a first axis over the worlds, or of 1."""
        return self._fields[name] if name in self._fields else getattr(self._model, name)[None]

    def _moved(self, geoms: Any) -> np.ndarray:
        """How far fixtures stand from their places in the model."""
        return self._field("geom_pos")[:, geoms] - self._model.geom_pos[geoms]

    def _add_body(self, root: int, parts: np.ndarray, solids: np.ndarray) -> None:
        model, data, first = self._model, self._data, {kind: len(rows) for kind, rows in self._rows.items()}
        row: Row = {"kind": MOCAP if root else FIXED, "qpos": model.body_mocapid[root], "centre": np.zeros(2)}
        if model.body_jntnum[root]:
            row |= self._moving_body(root, parts)
        origin = data.xpos[root, :2] + row["centre"]
        shapes = [self._shape(geom, origin) for geom in solids]
        self._rows[Shape] += shapes
        swings = [np.hypot(*each["centre"].T).max() + np.hypot(*each["half"].T).max() for each in shapes]
        reaches = [swing + np.max(each["radius"]) for swing, each in zip(swings, shapes, strict=True)]
        for name, kind in (("shapes", Shape), ("supports", Support), ("motors", Motor)):
            row[name] = first[kind], len(self._rows[kind])
        self._rows[Body].append(row | {"reach": max(reaches, default=0.0), "swing": max(swings, default=0.0)})

    def _moving_body(self, root: int, parts: np.ndarray) -> Row:
        model, data, masses = self._model, self._data, self._field("body_mass")[:, parts]
        joints = model.body_jntadr[root] + np.arange(model.body_jntnum[root])
        centre = np.average(data.xipos[parts, :2], 0, model.body_mass[parts])
        own = (self._field("body_inertia")[:, parts] * data.ximat[parts, 6:] ** 2).sum((1, 2))
        mass, inertia = masses.sum(1), own + masses @ ((data.xipos[parts, :2] - centre) ** 2).sum(1)
        row = {"qpos": model.jnt_qposadr[joints[0]], "qvel": model.jnt_dofadr[joints[0]], "height": data.xpos[root, 2]}
        row |= {"centre": centre - data.xpos[root, :2], "mobility": 1 / _columns(mass, mass, inertia)}
        if model.jnt_type[joints].tolist() == SLIDING_JOINTS and all(each in self._actuators for each in joints[:3]):
            self._rows[Motor] += [self._motor(self._actuators[joint], np.ones(1)) for joint in joints[:3]]
            return row | {"kind": SLIDING}
        if model.jnt_type[joints[0]] != JOINTS.mjJNT_FREE or not any(part in self._loads for part in parts):
            raise RondoError(f"'{model.body(root).name}' does not stand free on the floor, and {MEND}")

        weight, own_loads = mass / model.body_mass[parts].sum(), self._loads.get(root, [])
        if len(parts) == len(own_loads) == 1 and model.geom_type[geom := own_loads[0].geom] == GEOMS.mjGEOM_SPHERE:
            self._add_support(own_loads, row["centre"], weight, joints[0])
            return row | {"kind": BALL, "height": self._field("geom_size")[:, geom, 0]}
        for load in own_loads:
            self._add_support([load], row["centre"], weight, None)
        for part in (part for part in parts[1:] if part in self._loads):
            chain = self._joints_up_to(root, part)
            kind, lean = model.jnt_type[chain[0]], abs(data.xaxis[chain[0], 2])
            rolls = kind == JOINTS.mjJNT_BALL or (kind == JOINTS.mjJNT_HINGE and lean < 0.5)
            for servo in (self._actuators[joint] for joint in chain if joint in self._actuators):
                if len(chain) > 1 or not rolls or model.actuator_biasprm[servo, 1]:
                    raise RondoError(f"the actuator '{model.actuator(servo).name}' drives no plain wheel, and {MEND}")
            if len(chain) == 1:
                self._add_support(self._loads[part], row["centre"], weight, chain[0] if rolls else None)
        return row | {"kind": FREE}

    def _joints_up_to(self, root: int, body: int) -> list[int]:
        model = self._model
        own = range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body])
        return [] if body == root else [*own, *self._joints_up_to(root, model.body_parentid[body])]

    def _add_support(self, borne: list[Load], centre: np.ndarray, weight: np.ndarray, joint: int | None) -> None:
        """One for all these loads, which roll on that joint if there is one."""
        model, geom, floor = self._model, borne[0].geom, borne[0].floor
        body, newtons = model.geom_bodyid[geom], [each.newtons for each in borne]
        priorities = model.geom_priority[[geom, floor]]
        leaders = np.array([geom, floor])[priorities == priorities.max()]
        dimensions, friction = model.geom_condim[leaders].max(), self._field("geom_friction")[:, leaders].max(1)
        if dimensions == 1 and joint not in self._actuators:
            return
        point, load = np.average([each.point for each in borne], 0, newtons), weight * sum(newtons)
        row: Row = {"grip": load * friction[:, 0] * (dimensions > 1), "motor": -1}
        row["creep"] = borne[0].creep / len(borne) / weight
        axes = np.eye(2)
        if joint is not None:
            axes, rim, radius = self._rim(geom, joint, point[2])
            row |= rim | {"resistance": rim["resistance"] + load * friction[:, 2] / radius * (dimensions == 6)}
            point = self._data.geom_xpos[geom] - self._data.xpos[model.body_rootid[body]]
        x, y = (point[:2] - centre + (self._field("body_pos")[:, body] - model.body_pos[body])[:, :2]).T
        for name, (forwards, left) in zip(("along", "across"), axes, strict=True):
            row[name] = _columns(forwards, left, x * left - y * forwards)
        self._rows[Support].append(row)

    def _rim(self, geom: int, joint: int, height: float) -> tuple[np.ndarray, Row, np.ndarray]:
        """The directions along and across it, its part of a support, and its radius.

        It meets the floor at `height` above the root's origin.
        """
        model, data, body = self._model, self._data, self._model.jnt_bodyid[joint]
        kind, root = model.jnt_type[joint], model.body_rootid[body]
        nominal = data.geom_xpos[geom, 2] - data.xpos[root, 2] - height  # A soft tyre rolls on less than its radius.
        spins = data.xaxis[joint][None] if kind == JOINTS.mjJNT_HINGE else data.xmat[body].reshape(3, 3).T
        spins = spins[:2] if kind == JOINTS.mjJNT_FREE else spins
        dof, rolls = model.jnt_dofadr[joint] + 3 * (kind == JOINTS.mjJNT_FREE), np.cross(spins, [0, 0, 1])[:, :2]
        actuator = self._actuators.get(joint)
        gear = np.eye(len(spins))[-1] if actuator is None else model.actuator_gear[actuator, : len(spins)]
        x, y = gear @ rolls / np.linalg.norm(gear @ rolls)
        axes = np.array([[x, y], [-y, x]])
        to_rim = np.pad(axes @ rolls.T, ((0, 0), (0, 3 - len(spins))))
        from_rim = np.linalg.pinv(to_rim, rcond=1e-6).T

        size = model.geom_size[geom, 0]
        radius = nominal * (self._field("geom_size")[:, geom, 0] / size if size else np.ones(1))
        armature, growth = (
            model.dof_armature[dof],
            self._field("body_inertia")[:, body, 0] / model.body_inertia[body, 0],
        )
        inertia = armature + (model.dof_M0[dof] - armature) * growth
        rim = {"qvel": dof, "columns": len(spins), "mobility": (radius**2 / inertia)[:, None] * (to_rim**2).sum(1)}
        rim |= {"to_rim": to_rim * radius[:, None, None], "from_rim": from_rim / radius[:, None, None]}
        rim["damping"] = self._field("dof_damping")[:, dof] / radius**2
        rim["resistance"] = self._field("dof_frictionloss")[:, dof] / radius
        if actuator is None:
            return axes, rim, radius
        ratio = from_rim[0, : len(spins)] @ gear / radius
        self._rows[Motor].append(self._motor(actuator, ratio))
        return axes, rim | {"motor": len(self._rows[Motor]) - 1}, radius

    def _motor(self, actuator: int, ratio: np.ndarray) -> Row:
        """`ratio` is the actuator's speed over that of what it drives."""
        model, endless = self._model, np.array([-np.inf, np.inf])
        forces = self._field("actuator_forcerange")[:, actuator] if model.actuator_forcelimited[actuator] else endless
        if model.jnt_actfrclimited[joint := model.actuator_trnid[actuator, 0]]:
            forces = np.clip(forces, *model.jnt_actfrcrange[joint] / np.linalg.norm(model.actuator_gear[actuator]))
        return {
            "ctrl": actuator,
            "gain": self._field("actuator_gainprm")[:, actuator, 0] * ratio,
            "drag": -self._field("actuator_biasprm")[:, actuator, 2] * ratio**2,
            "controls": model.actuator_ctrlrange[actuator] if model.actuator_ctrllimited[actuator] else endless,
            "forces": forces * ratio[:, None],
            "lag": self._lags[:, actuator],
        }

    def _shape(self, geom: int, origin: np.ndarray) -> Row:
        model, data, moved = self._model, self._data, self._moved(geom)[:, :2]
        row: Row = {key: getattr(model, f"geom_{key}")[geom] for key in ("contype", "conaffinity", "priority")}
        row |= {"body": len(self._rows[Body]), "rough": model.geom_condim[geom] > 1}
        row["friction"] = self._field("geom_friction")[:, geom, 0]
        row["restitution"] = _restitution(self._field("geom_solref")[:, geom])
        if model.geom_type[geom] == GEOMS.mjGEOM_PLANE:
            normal = data.geom_xmat[geom, 2:6:3]
            wall = {"wall": 1, "centre": data.geom_xpos[geom, :2] + moved, "axis": normal / np.linalg.norm(normal)}
            return row | wall | {"half": np.zeros(2), "radius": 0.0, "heights": (-np.inf, np.inf)}
        if model.geom_type[geom] in (GEOMS.mjGEOM_HFIELD, GEOMS.mjGEOM_SDF):
            raise RondoError(f"the geom '{model.geom(geom).name}' has no simple shape, and {MEND}")
        shape, size = footprint(model, data, geom), model.geom_size[geom, 0]
        leans = abs(data.geom_xmat[geom, 6:]).max() < 0.999 and not shape.radius
        if (leans or shape.heights[1] < LOWEST) and not model.body_dofnum[model.body_rootid[model.geom_bodyid[geom]]]:
            raise RondoError(f"the geom '{model.geom(geom).name}' is a mat or a ramp, and {MEND}")
        radius = shape.radius * (self._field("geom_size")[:, geom, 0] / size if size else 1)
        own = {"centre": shape.centre + moved - origin, "radius": radius}
        if model.geom_type[geom] == GEOMS.mjGEOM_BOX and "geom_size" in self._fields and not leans:
            sides = np.array([shape.axis, [-shape.axis[1], shape.axis[0]]]) @ data.geom_xmat[geom].reshape(3, 3)[:2]
            own["half"] = self._field("geom_size")[:, geom] @ abs(sides).T
        return row | vars(shape) | own


def _restitution(solref: np.ndarray) -> np.ndarray:
    """Of a spring and a damper that can only push. A contact that is given by its time constant does not bounce."""
    stiffness, damping = -solref.T
    ratio = (damping / 2 / np.sqrt(abs(stiffness))).clip(0, 1 - 1e-6)
    return np.exp(-2 * ratio * np.arccos(ratio) / np.sqrt(1 - ratio**2)) * (stiffness > 0)


def _columns(*values: Any) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*values), -1)
