<!-- Unitree Go2. Names, dimensions, masses, inertias, ranges, torque limits and feet follow Unitree's go2.urdf, with
     each fixed link merged into its parent. The joints' armature and damping are those of Unitree's MuJoCo model.
     At zero, which the knees cannot reach, the legs point down. Its motors take torques, and the spec has their gains.
     Collision bits: 1 is the floor, 2 is everything that stands on it. -->
<mujoco model="go2">
  <compiler angle="radian"/>
  <default>
    <joint damping="0.1" armature="0.01"/>
    <geom type="capsule" mass="0"/>
    <default class="solid">
      <geom contype="3" conaffinity="2" group="3" solimp="0.97 0.99 0.001"/>
    </default>
    <default class="shell">
      <geom contype="0" conaffinity="0" group="2" rgba="0.66 0.68 0.72 1"/>
      <default class="dark">
        <geom rgba="0.12 0.12 0.14 1"/>
      </default>
    </default>
  </default>
  <worldbody>
    <body name="base" pos="0 0 0.448">
      <freejoint name="base"/>
      <inertial pos="0.02119 0 -0.00537" mass="6.923"
                fullinertia="0.0245 0.09824 0.1072 0.0001217 0.001496 -3.12e-05"/>
      <site name="imu" pos="-0.02557 0 0.04232" group="5"/>
      <geom name="trunk" class="solid" type="box" size="0.1881 0.04675 0.057" pos="0 0 0"/>
      <geom name="head" class="solid" size="0.048" fromto="0.285 0 0.01 0.293 0 -0.06"/>
      <geom class="shell" size="0.052" fromto="-0.2 0 0.003 0.27 0 0.003"/>
      <geom class="shell" type="box" size="0.125 0.085 0.048" pos="0 0 -0.004"/>
      <geom name="jersey" class="shell" type="box" size="0.1 0.088 0.03" pos="0 0 0.028"/>
      <geom class="dark" type="ellipsoid" size="0.025 0.036 0.03" pos="0.302 0 0.012"/>
      <geom class="dark" type="sphere" size="0.04" pos="0.29 0 -0.06"/>
      <body name="FL_hip" pos="0.1934 0.0465 0">
        <joint name="FL_hip_joint" axis="1 0 0" range="-1.0472 1.0472"/>
        <inertial pos="-0.0054 0.00194 -0.00011" mass="0.678"
                  fullinertia="0.00048 0.000884 0.000596 -3e-06 1.1e-06 -1.4e-06"/>
        <geom class="dark" type="cylinder" size="0.044" fromto="0 -0.005 0 0 0.06 0"/>
        <body name="FL_thigh" pos="0 0.0955 0">
          <joint name="FL_thigh_joint" axis="0 1 0" range="-1.5708 3.4907"/>
          <inertial pos="-0.00374 -0.0223 -0.0327" mass="1.152"
                    fullinertia="0.00584 0.0058 0.00103 8.72e-05 -0.000289 0.000808"/>
          <geom name="FL_thigh" class="solid" size="0.02" fromto="0 0 0 0 0 -0.205"/>
          <geom class="shell" type="cylinder" size="0.048" fromto="0 -0.035 0 0 0.012 0"/>
          <geom class="shell" type="ellipsoid" size="0.03 0.016 0.12" pos="0 0 -0.1"/>
          <body name="FL_calf" pos="0 0 -0.213">
            <joint name="FL_calf_joint" axis="0 1 0" range="-2.7227 -0.83776"/>
            <inertial pos="0.00435 -0.00077 -0.13521" mass="0.194"
                      fullinertia="0.001395 0.001416 4.35e-05 5e-07 1e-07 1.13e-05"/>
            <geom name="FL_calf" class="solid" size="0.012" fromto="0 0 -0.02 0.016 0 -0.16"/>
            <geom name="FL_foot" class="solid" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
            <geom class="dark" type="cylinder" size="0.018" fromto="0 -0.015 0 0 0.015 0"/>
            <geom class="shell" size="0.012" fromto="0 0 0 0.02 0 -0.14"/>
            <geom class="shell" size="0.011" fromto="0.02 0 -0.14 0 0 -0.21"/>
            <geom class="dark" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
          </body>
        </body>
      </body>
      <body name="FR_hip" pos="0.1934 -0.0465 0">
        <joint name="FR_hip_joint" axis="1 0 0" range="-1.0472 1.0472"/>
        <inertial pos="-0.0054 -0.00194 -0.00011" mass="0.678"
                  fullinertia="0.00048 0.000884 0.000596 3e-06 1.1e-06 1.4e-06"/>
        <geom class="dark" type="cylinder" size="0.044" fromto="0 0.005 0 0 -0.06 0"/>
        <body name="FR_thigh" pos="0 -0.0955 0">
          <joint name="FR_thigh_joint" axis="0 1 0" range="-1.5708 3.4907"/>
          <inertial pos="-0.00374 0.0223 -0.0327" mass="1.152"
                    fullinertia="0.00584 0.0058 0.00103 -8.72e-05 -0.000289 -0.000808"/>
          <geom name="FR_thigh" class="solid" size="0.02" fromto="0 0 0 0 0 -0.205"/>
          <geom class="shell" type="cylinder" size="0.048" fromto="0 0.035 0 0 -0.012 0"/>
          <geom class="shell" type="ellipsoid" size="0.03 0.016 0.12" pos="0 0 -0.1"/>
          <body name="FR_calf" pos="0 0 -0.213">
            <joint name="FR_calf_joint" axis="0 1 0" range="-2.7227 -0.83776"/>
            <inertial pos="0.00435 0.00077 -0.13521" mass="0.194"
                      fullinertia="0.001395 0.001416 4.35e-05 -5e-07 1e-07 -1.13e-05"/>
            <geom name="FR_calf" class="solid" size="0.012" fromto="0 0 -0.02 0.016 0 -0.16"/>
            <geom name="FR_foot" class="solid" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
            <geom class="dark" type="cylinder" size="0.018" fromto="0 0.015 0 0 -0.015 0"/>
            <geom class="shell" size="0.012" fromto="0 0 0 0.02 0 -0.14"/>
            <geom class="shell" size="0.011" fromto="0.02 0 -0.14 0 0 -0.21"/>
            <geom class="dark" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
          </body>
        </body>
      </body>
      <body name="RL_hip" pos="-0.1934 0.0465 0">
        <joint name="RL_hip_joint" axis="1 0 0" range="-1.0472 1.0472"/>
        <inertial pos="0.0054 0.00194 -0.00011" mass="0.678"
                  fullinertia="0.00048 0.000884 0.000596 3e-06 -1.1e-06 -1.4e-06"/>
        <geom class="dark" type="cylinder" size="0.044" fromto="0 -0.005 0 0 0.06 0"/>
        <body name="RL_thigh" pos="0 0.0955 0">
          <joint name="RL_thigh_joint" axis="0 1 0" range="-0.5236 4.5379"/>
          <inertial pos="-0.00374 -0.0223 -0.0327" mass="1.152"
                    fullinertia="0.00584 0.0058 0.00103 8.72e-05 -0.000289 0.000808"/>
          <geom name="RL_thigh" class="solid" size="0.02" fromto="0 0 0 0 0 -0.205"/>
          <geom class="shell" type="cylinder" size="0.048" fromto="0 -0.035 0 0 0.012 0"/>
          <geom class="shell" type="ellipsoid" size="0.03 0.016 0.12" pos="0 0 -0.1"/>
          <body name="RL_calf" pos="0 0 -0.213">
            <joint name="RL_calf_joint" axis="0 1 0" range="-2.7227 -0.83776"/>
            <inertial pos="0.00435 -0.00077 -0.13521" mass="0.194"
                      fullinertia="0.001395 0.001416 4.35e-05 5e-07 1e-07 1.13e-05"/>
            <geom name="RL_calf" class="solid" size="0.012" fromto="0 0 -0.02 0.016 0 -0.16"/>
            <geom name="RL_foot" class="solid" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
            <geom class="dark" type="cylinder" size="0.018" fromto="0 -0.015 0 0 0.015 0"/>
            <geom class="shell" size="0.012" fromto="0 0 0 0.02 0 -0.14"/>
            <geom class="shell" size="0.011" fromto="0.02 0 -0.14 0 0 -0.21"/>
            <geom class="dark" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
          </body>
        </body>
      </body>
      <body name="RR_hip" pos="-0.1934 -0.0465 0">
        <joint name="RR_hip_joint" axis="1 0 0" range="-1.0472 1.0472"/>
        <inertial pos="0.0054 -0.00194 -0.00011" mass="0.678"
                  fullinertia="0.00048 0.000884 0.000596 -3e-06 -1.1e-06 1.4e-06"/>
        <geom class="dark" type="cylinder" size="0.044" fromto="0 0.005 0 0 -0.06 0"/>
        <body name="RR_thigh" pos="0 -0.0955 0">
          <joint name="RR_thigh_joint" axis="0 1 0" range="-0.5236 4.5379"/>
          <inertial pos="-0.00374 0.0223 -0.0327" mass="1.152"
                    fullinertia="0.00584 0.0058 0.00103 -8.72e-05 -0.000289 -0.000808"/>
          <geom name="RR_thigh" class="solid" size="0.02" fromto="0 0 0 0 0 -0.205"/>
          <geom class="shell" type="cylinder" size="0.048" fromto="0 0.035 0 0 -0.012 0"/>
          <geom class="shell" type="ellipsoid" size="0.03 0.016 0.12" pos="0 0 -0.1"/>
          <body name="RR_calf" pos="0 0 -0.213">
            <joint name="RR_calf_joint" axis="0 1 0" range="-2.7227 -0.83776"/>
            <inertial pos="0.00435 0.00077 -0.13521" mass="0.194"
                      fullinertia="0.001395 0.001416 4.35e-05 -5e-07 1e-07 -1.13e-05"/>
            <geom name="RR_calf" class="solid" size="0.012" fromto="0 0 -0.02 0.016 0 -0.16"/>
            <geom name="RR_foot" class="solid" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
            <geom class="dark" type="cylinder" size="0.018" fromto="0 0.015 0 0 -0.015 0"/>
            <geom class="shell" size="0.012" fromto="0 0 0 0.02 0 -0.14"/>
            <geom class="shell" size="0.011" fromto="0.02 0 -0.14 0 0 -0.21"/>
            <geom class="dark" type="sphere" size="0.022" pos="-0.002 0 -0.213"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="FL_hip_joint" joint="FL_hip_joint" ctrlrange="-23.7 23.7"/>
    <motor name="FL_thigh_joint" joint="FL_thigh_joint" ctrlrange="-23.7 23.7"/>
    <motor name="FL_calf_joint" joint="FL_calf_joint" ctrlrange="-35.55 35.55"/>
    <motor name="FR_hip_joint" joint="FR_hip_joint" ctrlrange="-23.7 23.7"/>
    <motor name="FR_thigh_joint" joint="FR_thigh_joint" ctrlrange="-23.7 23.7"/>
    <motor name="FR_calf_joint" joint="FR_calf_joint" ctrlrange="-35.55 35.55"/>
    <motor name="RL_hip_joint" joint="RL_hip_joint" ctrlrange="-23.7 23.7"/>
    <motor name="RL_thigh_joint" joint="RL_thigh_joint" ctrlrange="-23.7 23.7"/>
    <motor name="RL_calf_joint" joint="RL_calf_joint" ctrlrange="-35.55 35.55"/>
    <motor name="RR_hip_joint" joint="RR_hip_joint" ctrlrange="-23.7 23.7"/>
    <motor name="RR_thigh_joint" joint="RR_thigh_joint" ctrlrange="-23.7 23.7"/>
    <motor name="RR_calf_joint" joint="RR_calf_joint" ctrlrange="-35.55 35.55"/>
  </actuator>
</mujoco>
