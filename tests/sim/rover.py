"""A differential drive, as a ROS package would describe it."""

WHEEL = """
  <joint name="{side}" type="continuous"><parent link="base"/><child link="{side}_wheel"/>
    <origin xyz="0 {y} 0" rpy="{roll} 0 0"/><axis xyz="0 0 1"/><limit effort="1" velocity="10"/></joint>
  <link name="{side}_wheel">
    <inertial><mass value="0.1"/><inertia ixx="7e-5" iyy="7e-5" izz="1.2e-4" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="package://rover/meshes/wheel.dae"/></geometry></visual>
    <collision><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision></link>"""
URDF = f"""\ufeff<?xml version="1.0"?>
<robot name="rover">
  <link name="base">
    <inertial><origin xyz="-0.03 0 0"/><mass value="2"/>
      <inertia ixx="0.005" iyy="0.007" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision>
      <geometry><mesh filename="package://rover/meshes/base.OBJ" scale="0.001 0.001 0.001"/></geometry></collision>
    <collision><origin xyz="-0.08 0 -0.04"/><geometry><sphere radius="0.01"/></geometry></collision></link>
  {WHEEL.format(side="left", y=0.1, roll=-1.5708)}{WHEEL.format(side="right", y=-0.1, roll=1.5708)}
</robot>"""
SPEC = """name: rover
model: urdf/rover.urdf
radius: 0.13
drive: {kind: differential, left_joint: left, right_joint: right, wheel_radius: 0.05, wheel_separation: 0.2,
        max_speed: 0.3, max_turn_rate: 2}
"""
FACES = ["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"]


def write_rover(folder, urdf=URDF, spec=SPEC):
    corners = [f"v {x} {y} {z}" for x in (-90, 90) for y in (-80, 80) for z in (-30, 30)]
    files = {
        "urdf/rover.urdf": urdf,
        "rover.yaml": spec,
        "meshes/base.OBJ": "\n".join(corners + [f"f {f}" for f in FACES]),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\r\n")
    return folder / "rover.yaml"
