<?xml version="1.0"?>
<!-- An invented robot, written as ROS packages describe theirs. Rondo adds the motors, the tyres and the rollers. -->
<robot name="mecanum">
  <link name="base_footprint"/>
  <joint name="base_joint" type="fixed">
    <parent link="base_footprint"/>
    <child link="base_link"/>
    <origin xyz="0 0 0.03"/>
  </joint>
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.02"/>
      <mass value="1.1"/>
      <inertia ixx="0.003" iyy="0.004" izz="0.006" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.01"/>
      <geometry><box size="0.17 0.11 0.05"/></geometry>
      <material name="steel"><color rgba="0.55 0.57 0.6 1"/></material>
    </visual>
    <visual name="jersey">
      <origin xyz="0 0 0.045"/>
      <geometry><cylinder radius="0.13" length="0.02"/></geometry>
      <material name="bumper"><color rgba="0.95 0.6 0.1 1"/></material>
    </visual>
    <collision>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.13" length="0.07"/></geometry>
    </collision>
  </link>

  <joint name="front_left" type="continuous">
    <parent link="base_link"/>
    <child link="front_left_wheel"/>
    <origin xyz="0.06 0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit effort="0.4" velocity="11"/>
  </joint>
  <link name="front_left_wheel">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="1.5e-5" iyy="2.3e-5" izz="1.5e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="package://mecanum/meshes/left_handed.obj"/></geometry>
      <material name="rubber"><color rgba="0.2 0.2 0.22 1"/></material>
    </visual>
  </link>

  <joint name="front_right" type="continuous">
    <parent link="base_link"/>
    <child link="front_right_wheel"/>
    <origin xyz="0.06 -0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit effort="0.4" velocity="11"/>
  </joint>
  <link name="front_right_wheel">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="1.5e-5" iyy="2.3e-5" izz="1.5e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="package://mecanum/meshes/right_handed.obj"/></geometry>
      <material name="rubber"><color rgba="0.2 0.2 0.22 1"/></material>
    </visual>
  </link>

  <joint name="rear_left" type="continuous">
    <parent link="base_link"/>
    <child link="rear_left_wheel"/>
    <origin xyz="-0.06 0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit effort="0.4" velocity="11"/>
  </joint>
  <link name="rear_left_wheel">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="1.5e-5" iyy="2.3e-5" izz="1.5e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="package://mecanum/meshes/right_handed.obj"/></geometry>
      <material name="rubber"><color rgba="0.2 0.2 0.22 1"/></material>
    </visual>
  </link>

  <joint name="rear_right" type="continuous">
    <parent link="base_link"/>
    <child link="rear_right_wheel"/>
    <origin xyz="-0.06 -0.07 0"/>
    <axis xyz="0 1 0"/>
    <limit effort="0.4" velocity="11"/>
  </joint>
  <link name="rear_right_wheel">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="1.5e-5" iyy="2.3e-5" izz="1.5e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="package://mecanum/meshes/left_handed.obj"/></geometry>
      <material name="rubber"><color rgba="0.2 0.2 0.22 1"/></material>
    </visual>
  </link>
</robot>
