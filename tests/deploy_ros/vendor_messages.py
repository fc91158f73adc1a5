"""The layouts of Booster's and Unitree's low-level messages, and plain classes that stand in for them without ROS.

Names, types and order are what goes over the wire, so they are the vendors'. `tests.ros.build_interfaces` makes real
types of them.
"""

import importlib.util
import re
import sys
from types import ModuleType

import numpy as np

_SERVO = "float32 q dq tau kp kd"
_UNITREE_IMU = "float32[4] quaternion; float32[3] gyroscope accelerometer rpy"
_GO_HEAD = "uint8[2] head; uint8 level_flag frame_reserve; uint32[2] sn version; uint16 bandwidth"
LAYOUTS = {
    "booster_interface": {
        "MotorCmd": f"int8 mode; {_SERVO} weight",
        "LowCmd": "int8 cmd_type; MotorCmd[] motor_cmd",
        "ImuState": "float32[3] rpy gyro acc",
        "MotorState": "int8 mode; float32 q dq ddq tau_est; int8 temperature; uint32 lost; uint32[2] reserve",
        "LowState": "ImuState imu_state; MotorState[] motor_state_parallel motor_state_serial",
        "BoosterApiReqMsg": "int64 api_id; string body",
        "BoosterApiRespMsg": "int64 status; string body",
        "RpcService": ("BoosterApiReqMsg msg", "BoosterApiRespMsg msg"),
    },
    "unitree_hg": {
        "MotorCmd": f"uint8 mode; {_SERVO}; uint32 reserve",
        "LowCmd": "uint8 mode_pr mode_machine; MotorCmd[35] motor_cmd; uint32[4] reserve; uint32 crc",
        "IMUState": f"{_UNITREE_IMU}; int16 temperature",
        "MotorState": "uint8 mode; float32 q dq ddq tau_est; int16[2] temperature; float32 vol; uint32[2] sensor; "
        "uint32 motorstate; uint32[4] reserve",
        "LowState": "uint32[2] version; uint8 mode_pr mode_machine; uint32 tick; IMUState imu_state; "
        "MotorState[35] motor_state; uint8[40] wireless_remote; uint32[4] reserve; uint32 crc",
    },
    "unitree_go": {
        "MotorCmd": f"uint8 mode; {_SERVO}; uint32[3] reserve",
        "BmsCmd": "uint8 off; uint8[3] reserve",
        "LowCmd": f"{_GO_HEAD}; MotorCmd[20] motor_cmd; BmsCmd bms_cmd; uint8[40] wireless_remote; uint8[12] led; "
        "uint8[2] fan; uint8 gpio; uint32 reserve crc",
        "IMUState": f"{_UNITREE_IMU}; int8 temperature",
        "MotorState": "uint8 mode; float32 q dq ddq tau_est q_raw dq_raw ddq_raw; int8 temperature; uint32 lost; "
        "uint32[2] reserve",
        "BmsState": "uint8 version_high version_low status soc; int32 current; uint16 cycle; int8[2] bq_ntc mcu_ntc; "
        "uint16[15] cell_vol",
        "LowState": f"{_GO_HEAD}; IMUState imu_state; MotorState[20] motor_state; BmsState bms_state; "
        "int16[4] foot_force foot_force_est; uint32 tick; uint8[40] wireless_remote; uint8 bit_flag; float32 adc_reel; "
        "int8 temperature_ntc1 temperature_ntc2; float32 power_v power_a; uint16[4] fan_frequency; uint32 reserve crc",
    },
    "unitree_api": {
        "RequestIdentity": "int64 id api_id",
        "RequestLease": "int64 id",
        "RequestPolicy": "int32 priority; bool noreply",
        "RequestHeader": "RequestIdentity identity; RequestLease lease; RequestPolicy policy",
        "Request": "RequestHeader header; string parameter; uint8[] binary",
        "ResponseStatus": "int32 code",
        "ResponseHeader": "RequestIdentity identity; ResponseStatus status",
        "Response": "ResponseHeader header; string data; int8[] binary",
    },
}
"""A service is a pair: its request, and its response."""
_SCALARS = {"float32": float, "bool": bool, "string": str}


def members(layout: str) -> dict[str, str]:
    """Each field's type, as a .msg file spells it."""
    groups = (group.split() for group in layout.split(";"))
    return {name: kind for kind, *names in groups for name in names}


def install_stand_ins() -> None:
    """For each package that is not installed. They keep their values as rclpy's classes do, and check nothing."""
    for package, layouts in LAYOUTS.items():
        if package in sys.modules or importlib.util.find_spec(package):
            continue
        for name in (package, f"{package}.msg", f"{package}.srv"):
            sys.modules[name] = ModuleType(name)
        for name, layout in layouts.items():
            if isinstance(layout, str):
                setattr(sys.modules[f"{package}.msg"], name, _stand_in(package, name, layout))
            else:
                request, response = (_stand_in(package, name, each) for each in layout)
                setattr(sys.modules[f"{package}.srv"], name, type(name, (), {"Request": request, "Response": response}))


def _stand_in(package: str, name: str, layout: str) -> type:
    makers, types = {}, {}
    for field, kind in members(layout).items():
        makers[field], types[field] = _field(package, kind)

    def initialise(self) -> None:
        for field, make in makers.items():
            setattr(self, field, make())

    return type(name, (), {"__init__": initialise, "get_fields_and_field_types": staticmethod(types.copy)})


def _field(package: str, kind: str):
    """What makes its blank value, and its type as rclpy spells it."""
    base, size = re.fullmatch(r"(\w+)(?:\[(\d*)\])?", kind).groups()
    nested = getattr(sys.modules[f"{package}.msg"], base, None)
    spelt = f"{package}/{base}" if nested else {"float32": "float", "bool": "boolean"}.get(base, base)
    if size is None:
        return nested or _SCALARS.get(base, int), spelt
    if not size:
        return list, f"sequence<{spelt}>"
    if nested:
        return lambda: [nested() for _ in range(int(size))], f"{spelt}[{size}]"
    return lambda: np.zeros(int(size), base), f"{spelt}[{size}]"
