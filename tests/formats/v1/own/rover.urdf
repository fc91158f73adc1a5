<?xml version="1.0"?>
<robot name="rover">
  <link name="base">
    <inertial><origin xyz="-0.03 0 0"/><mass value="2"/>
      <inertia ixx="0.005" iyy="0.007" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision>
      <geometry><box size="0.18 0.16 0.06"/></geometry></collision>
    <collision><origin xyz="-0.08 0 -0.04"/><geometry><sphere radius="0.01"/></geometry></collision></link>
  
  <joint name="left" type="continuous"><parent link="base"/><child link="left_wheel"/>
    <origin xyz="0 0.1 0" rpy="-1.5708 0 0"/><axis xyz="0 0 1"/><limit effort="1" velocity="10"/></joint>
  <link name="left_wheel">
    <inertial><mass value="0.1"/><inertia ixx="7e-5" iyy="7e-5" izz="1.2e-4" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision></link>
  <joint name="right" type="continuous"><parent link="base"/><child link="right_wheel"/>
    <origin xyz="0 -0.1 0" rpy="1.5708 0 0"/><axis xyz="0 0 1"/><limit effort="1" velocity="10"/></joint>
  <link name="right_wheel">
    <inertial><mass value="0.1"/><inertia ixx="7e-5" iyy="7e-5" izz="1.2e-4" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision></link>
</robot>
