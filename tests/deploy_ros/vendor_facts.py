"""What Booster's and Unitree's sources say of their robots. It shares no code with Rondo's profiles."""

import struct

_BOOSTER_ARM = ("Shoulder_Pitch", "Shoulder_Roll", "Elbow_Pitch", "Elbow_Yaw")
_BOOSTER_LEG = ("Hip_Pitch", "Hip_Roll", "Hip_Yaw", "Knee_Pitch", "Ankle_Pitch", "Ankle_Roll")
_G1_LEG = ("hip_pitch", "hip_roll", "hip_yaw", "knee", "ankle_pitch", "ankle_roll")
_G1_ARM = ("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow", "wrist_roll", "wrist_pitch", "wrist_yaw")
ORDERS = {
    "t1": [
        *("AAHead_yaw", "Head_pitch"),
        *(f"{side}_{joint}" for side in ("Left", "Right") for joint in _BOOSTER_ARM),
        "Waist",
        *(f"{side}_{joint}" for side in ("Left", "Right") for joint in _BOOSTER_LEG),
    ],
    "g1": [
        *(f"{side}_{joint}_joint" for side in ("left", "right") for joint in _G1_LEG),
        *(f"waist_{axis}_joint" for axis in ("yaw", "roll", "pitch")),
        *(f"{side}_{joint}_joint" for side in ("left", "right") for joint in _G1_ARM),
    ],
    "go2": [f"{leg}_{joint}_joint" for leg in ("FR", "FL", "RR", "RL") for joint in ("hip", "thigh", "calf")],
}
PACKAGES = {"t1": "booster_interface", "g1": "unitree_hg", "go2": "unitree_go"}
TOPICS = {"t1": ("/joint_ctrl", "/low_state"), "g1": ("/lowcmd", "/lowstate"), "go2": ("/lowcmd", "/lowstate")}


def motor_states(state):
    return state.motor_state_serial if hasattr(state, "motor_state_serial") else state.motor_state


def unitree_crc(command) -> int:
    """By long division, a bit at a time, over the struct with its padding spelt out."""
    motors = [
        struct.pack("<B3x5f", each.mode, each.q, each.dq, each.tau, each.kp, each.kd) for each in command.motor_cmd
    ]
    if hasattr(command, "mode_pr"):
        data = struct.pack("<2B2x", command.mode_pr, command.mode_machine) + bytes(4).join(motors) + bytes(4 + 16)
        assert len(data) == 1000
    else:
        data = struct.pack("<3B21x", *command.head, command.level_flag) + bytes(12).join(motors) + bytes(12 + 64)
        assert len(data) == 808
    remainder = 0xFFFFFFFF
    for (word,) in struct.iter_unpack("<I", data):
        remainder ^= word
        for _ in range(32):
            remainder = remainder << 1 ^ (0x104C11DB7 if remainder >> 31 else 0)
    return remainder
