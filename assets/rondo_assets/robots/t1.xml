<!-- Booster T1. Names, dimensions, masses, inertias, ranges, torque limits and soles follow Booster's T1_serial.urdf.
     The rotors' inertias are those that public training set-ups give its motors, and are not measured here.
     At zero, the legs are straight and the arms point sideways. Its motors take torques, and the spec has their gains.
     Collision bits: 1 is the floor, 2 is everything that stands on it. -->
<mujoco model="t1">
  <compiler angle="radian"/>
  <default>
    <joint damping="0.01"/>
    <geom type="capsule" mass="0"/>
    <default class="solid">
      <geom contype="3" conaffinity="2" group="3" solimp="0.97 0.99 0.001"/>
    </default>
    <default class="shell">
      <geom contype="0" conaffinity="0" group="2" rgba="0.82 0.83 0.85 1"/>
      <default class="dark">
        <geom rgba="0.12 0.12 0.14 1"/>
      </default>
    </default>
  </default>
  <worldbody>
    <body name="Trunk" pos="0 0 0.673354">
      <freejoint name="Trunk"/>
      <inertial pos="0.05514 0 0.10506" mass="11.7"
                fullinertia="0.09153 0.07678 0.05562 -4e-07 0.0006464 6e-07"/>
      <site name="imu" group="5"/>
      <geom name="trunk" class="solid" type="box" size="0.08 0.1 0.15" pos="0.06 0 0.12"/>
      <geom class="dark" type="box" size="0.06 0.07 0.14" pos="0.06 0 0.09"/>
      <geom class="shell" type="box" size="0.072 0.092 0.045" pos="0.06 0 0.205"/>
      <geom name="jersey" class="shell" type="box" size="0.08 0.1 0.085" pos="0.06 0 0.115"/>
      <geom class="shell" type="ellipsoid" size="0.072 0.092 0.06" pos="0.06 0 0.02"/>
      <body name="H1" pos="0.0625 0 0.243">
        <joint name="AAHead_yaw" axis="0 0 1" range="-1.57 1.57" armature="0.01"/>
        <inertial pos="-0.00051 -0.0014 0.05743" mass="0.4439"
                  fullinertia="0.000224 0.000241 0.00015 3e-06 1e-06 -2e-06"/>
        <geom class="dark" type="cylinder" size="0.025" fromto="0 0 0 0 0 0.07"/>
        <body name="H2" pos="0 0 0.06185">
          <joint name="Head_pitch" axis="0 1 0" range="-0.35 1.22" armature="0.01"/>
          <inertial pos="0.0078 0.00126 0.09863" mass="0.631"
                    fullinertia="0.002025 0.00192 0.001739 -2.5e-05 4.6e-05 3.6e-05"/>
          <geom name="head" class="solid" type="sphere" size="0.08" pos="0.01 0 0.11"/>
          <geom class="shell" type="sphere" size="0.078" pos="0.01 0 0.11"/>
          <geom class="dark" type="ellipsoid" size="0.045 0.062 0.036" pos="0.05 0 0.118"/>
          <geom class="dark" type="cylinder" size="0.022" fromto="0 0 0 0 0 0.05"/>
        </body>
      </body>
      <body name="AL1" pos="0.0575 0.1063 0.219" euler="0 0.000881 0">
        <joint name="Left_Shoulder_Pitch" axis="0 1 0" range="-3.31 1.22" armature="0.0283"/>
        <inertial pos="-0.00068 0.04497 0" mass="0.53"
                  fullinertia="0.001293 0.000293 0.001367 -1.7e-05 0 0"/>
        <geom class="dark" type="cylinder" size="0.036" fromto="0 -0.015 0 0 0.05 0"/>
        <body name="AL2" pos="0 0.047 0">
          <joint name="Left_Shoulder_Roll" axis="1 0 0" range="-1.74 1.57" armature="0.0283"/>
          <inertial pos="0.00386 0.03798 0" mass="0.16"
                    fullinertia="0.000345 0.000177 0.000401 8e-06 0 0"/>
          <geom class="shell" type="sphere" size="0.045" pos="0 0.004 0"/>
          <body name="AL3" pos="0.00025 0.0605 0">
            <joint name="Left_Elbow_Pitch" axis="0 1 0" range="-2.27 2.27" armature="0.0283"/>
            <inertial pos="0 0.08535 -0.0001" mass="1.02"
                      fullinertia="0.01287 0.000621 0.0128 0 0 -2.4e-05"/>
            <geom name="left_upper_arm" class="solid" size="0.033" fromto="0 0 0 0 0.125 0"/>
            <geom class="shell" size="0.033" fromto="0 0 0 0 0.105 0"/>
            <body name="left_hand_link" pos="0 0.1471 0">
              <joint name="Left_Elbow_Yaw" axis="0 0 1" range="-2.44 0" armature="0.0283"/>
              <inertial pos="-0.00011 0.10957 0.00059" mass="0.3272"
                        fullinertia="0.008159 0.000215 0.008131 -3e-06 0 1.7e-05"/>
              <geom name="left_forearm" class="solid" size="0.03" fromto="0 0.03 0 0 0.1875 0"/>
              <geom class="dark" type="cylinder" size="0.03" fromto="0 0 -0.03 0 0 0.03"/>
              <geom class="shell" size="0.028" fromto="0 0.045 0 0 0.14 0"/>
              <geom class="dark" type="sphere" size="0.03" pos="0 0.1875 0"/>
            </body>
          </body>
        </body>
      </body>
      <body name="AR1" pos="0.0575 -0.1063 0.219" euler="0 0.000881 0">
        <joint name="Right_Shoulder_Pitch" axis="0 1 0" range="-3.31 1.22" armature="0.0283"/>
        <inertial pos="-0.00068 -0.04497 0" mass="0.53"
                  fullinertia="0.001293 0.000293 0.001367 -1.7e-05 0 0"/>
        <geom class="dark" type="cylinder" size="0.036" fromto="0 0.015 0 0 -0.05 0"/>
        <body name="AR2" pos="0 -0.047 0">
          <joint name="Right_Shoulder_Roll" axis="1 0 0" range="-1.57 1.74" armature="0.0283"/>
          <inertial pos="0.00386 -0.03798 0" mass="0.16"
                    fullinertia="0.000345 0.000177 0.000401 -8e-06 0 0"/>
          <geom class="shell" type="sphere" size="0.045" pos="0 -0.004 0"/>
          <body name="AR3" pos="0.00025 -0.0605 0">
            <joint name="Right_Elbow_Pitch" axis="0 1 0" range="-2.27 2.27" armature="0.0283"/>
            <inertial pos="0 -0.08535 -0.0001" mass="1.02"
                      fullinertia="0.01287 0.000621 0.0128 0 0 2.4e-05"/>
            <geom name="right_upper_arm" class="solid" size="0.033" fromto="0 0 0 0 -0.125 0"/>
            <geom class="shell" size="0.033" fromto="0 0 0 0 -0.105 0"/>
            <body name="right_hand_link" pos="0 -0.1471 0">
              <joint name="Right_Elbow_Yaw" axis="0 0 1" range="0 2.44" armature="0.0283"/>
              <inertial pos="-0.00011 -0.10957 0.00059" mass="0.3272"
                        fullinertia="0.008159 0.000215 0.008131 3e-06 0 -1.7e-05"/>
              <geom name="right_forearm" class="solid" size="0.03" fromto="0 -0.03 0 0 -0.1875 0"/>
              <geom class="dark" type="cylinder" size="0.03" fromto="0 0 -0.03 0 0 0.03"/>
              <geom class="shell" size="0.028" fromto="0 -0.045 0 0 -0.14 0"/>
              <geom class="dark" type="sphere" size="0.03" pos="0 -0.1875 0"/>
            </body>
          </body>
        </body>
      </body>
      <body name="Waist" pos="0.0625 0 -0.1155">
        <joint name="Waist" axis="0 0 1" range="-1.57 1.57" armature="0.0478"/>
        <inertial pos="0.00228 0 0.0073" mass="2.581"
                  fullinertia="0.005289 0.005299 0.004821 0 0.000207 1e-06"/>
        <geom name="pelvis" class="solid" type="sphere" size="0.052" pos="0 0 0"/>
        <geom class="dark" type="cylinder" size="0.048" fromto="0 -0.06 0 0 0.06 0"/>
        <geom class="dark" type="cylinder" size="0.04" fromto="0 0 0.02 0 0 0.08"/>
        <body name="Hip_Pitch_Left" pos="0 0.106 0">
          <joint name="Left_Hip_Pitch" axis="0 1 0" range="-1.8 1.57" armature="0.0524"/>
          <inertial pos="0.00053 -0.0073 -0.01808" mass="1.021"
                    fullinertia="0.001805 0.001421 0.001292 6e-06 -1.5e-05 8e-05"/>
          <geom class="shell" type="sphere" size="0.052" pos="0 0 -0.005"/>
          <body name="Hip_Roll_Left" pos="0 0 -0.02">
            <joint name="Left_Hip_Roll" axis="1 0 0" range="-0.2 1.57" armature="0.0478"/>
            <inertial pos="0.0011 2e-05 -0.05375" mass="0.385"
                      fullinertia="0.001517 0.001743 0.000515 0 1.7e-05 0"/>
            <geom class="dark" type="cylinder" size="0.04" fromto="0 0 -0.02 0 0 -0.08"/>
            <body name="Hip_Yaw_Left" pos="0 0 -0.081854">
              <joint name="Left_Hip_Yaw" axis="0 0 1" range="-1 1" armature="0.0478"/>
              <inertial pos="-0.00723 0.00021 -0.08918" mass="2.166"
                        fullinertia="0.02511 0.02573 0.002787 -7e-06 0.002094 -5e-05"/>
              <geom name="left_thigh" class="solid" size="0.05" fromto="0 0 0.07 -0.012 0 -0.125"/>
              <geom class="shell" size="0.05" fromto="0 0 -0.01 -0.01 0 -0.09"/>
              <body name="Shank_Left" pos="-0.014 0 -0.134">
                <joint name="Left_Knee_Pitch" axis="0 1 0" range="0 2.34" armature="0.0636"/>
                <inertial pos="-0.00601 0.00026 -0.12432" mass="1.73"
                          fullinertia="0.03462 0.03454 0.001934 1.1e-05 0.001561 0.000197"/>
                <geom name="left_shin" class="solid" size="0.045" fromto="0 0 -0.04 0 0 -0.195"/>
                <geom class="dark" type="cylinder" size="0.042" fromto="0 -0.045 0 0 0.045 0"/>
                <geom class="shell" size="0.045" fromto="0 0 -0.06 0 0 -0.16"/>
                <geom class="dark" size="0.022" fromto="0 0 -0.18 0 0 -0.27"/>
                <body name="Ankle_Cross_Left" pos="0 0 -0.28">
                  <joint name="Left_Ankle_Pitch" axis="0 1 0" range="-0.87 0.35" armature="0.0408"/>
                  <inertial pos="-0.00372 0 -0.00798" mass="0.073"
                            fullinertia="1.2e-05 2.9e-05 2.5e-05 0 3e-06 0"/>
                  <geom class="dark" type="sphere" size="0.022" pos="0 0 0"/>
                  <body name="left_foot_link" pos="0 0.00025 -0.012">
                    <joint name="Left_Ankle_Roll" axis="1 0 0" range="-0.44 0.44" armature="0.0112"/>
                    <inertial pos="-0.00025 0 -0.00914" mass="0.685"
                              fullinertia="0.002214 0.002385 0.002671 0 -0.000114 0"/>
                    <geom name="left_foot" class="solid" type="box" size="0.1115 0.05 0.015" pos="0.01 0 -0.015"/>
                    <geom class="dark" type="box" size="0.1115 0.05 0.006" pos="0.01 0 -0.024"/>
                    <geom class="shell" type="ellipsoid" size="0.108 0.048 0.016" pos="0.01 0 -0.014"/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
        <body name="Hip_Pitch_Right" pos="0 -0.106 0">
          <joint name="Right_Hip_Pitch" axis="0 1 0" range="-1.8 1.57" armature="0.0524"/>
          <inertial pos="0.00053 0.00751 -0.01808" mass="1.021"
                    fullinertia="0.001805 0.001421 0.001292 -8e-06 -1.5e-05 -8.5e-05"/>
          <geom class="shell" type="sphere" size="0.052" pos="0 0 -0.005"/>
          <body name="Hip_Roll_Right" pos="0 0 -0.02">
            <joint name="Right_Hip_Roll" axis="1 0 0" range="-1.57 0.2" armature="0.0478"/>
            <inertial pos="0.0011 2e-05 -0.05375" mass="0.385"
                      fullinertia="0.001517 0.001743 0.000515 0 1.7e-05 0"/>
            <geom class="dark" type="cylinder" size="0.04" fromto="0 0 -0.02 0 0 -0.08"/>
            <body name="Hip_Yaw_Right" pos="0 0 -0.081854">
              <joint name="Right_Hip_Yaw" axis="0 0 1" range="-1 1" armature="0.0478"/>
              <inertial pos="-0.00719 -0.00015 -0.08922" mass="2.17"
                        fullinertia="0.02514 0.02576 0.002787 6e-06 0.002086 4.4e-05"/>
              <geom name="right_thigh" class="solid" size="0.05" fromto="0 0 0.07 -0.012 0 -0.125"/>
              <geom class="shell" size="0.05" fromto="0 0 -0.01 -0.01 0 -0.09"/>
              <body name="Shank_Right" pos="-0.014 0 -0.134">
                <joint name="Right_Knee_Pitch" axis="0 1 0" range="0 2.34" armature="0.0636"/>
                <inertial pos="-0.00574 -0.00054 -0.1226" mass="1.79"
                          fullinertia="0.0351 0.03496 0.002039 -9e-06 0.001554 -8.6e-05"/>
                <geom name="right_shin" class="solid" size="0.045" fromto="0 0 -0.04 0 0 -0.195"/>
                <geom class="dark" type="cylinder" size="0.042" fromto="0 0.045 0 0 -0.045 0"/>
                <geom class="shell" size="0.045" fromto="0 0 -0.06 0 0 -0.16"/>
                <geom class="dark" size="0.022" fromto="0 0 -0.18 0 0 -0.27"/>
                <body name="Ankle_Cross_Right" pos="0 0 -0.28">
                  <joint name="Right_Ankle_Pitch" axis="0 1 0" range="-0.87 0.35" armature="0.0408"/>
                  <inertial pos="-0.00372 0 -0.00798" mass="0.073"
                            fullinertia="1.2e-05 2.9e-05 2.5e-05 0 3e-06 0"/>
                  <geom class="dark" type="sphere" size="0.022" pos="0 0 0"/>
                  <body name="right_foot_link" pos="0 -0.00025 -0.012">
                    <joint name="Right_Ankle_Roll" axis="1 0 0" range="-0.44 0.44" armature="0.0112"/>
                    <inertial pos="-0.00025 0 -0.00914" mass="0.685"
                              fullinertia="0.002214 0.002385 0.002671 0 -0.000114 0"/>
                    <geom name="right_foot" class="solid" type="box" size="0.1115 0.05 0.015" pos="0.01 0 -0.015"/>
                    <geom class="dark" type="box" size="0.1115 0.05 0.006" pos="0.01 0 -0.024"/>
                    <geom class="shell" type="ellipsoid" size="0.108 0.048 0.016" pos="0.01 0 -0.014"/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="AAHead_yaw" joint="AAHead_yaw" ctrlrange="-7 7"/>
    <motor name="Head_pitch" joint="Head_pitch" ctrlrange="-7 7"/>
    <motor name="Left_Shoulder_Pitch" joint="Left_Shoulder_Pitch" ctrlrange="-18 18"/>
    <motor name="Left_Shoulder_Roll" joint="Left_Shoulder_Roll" ctrlrange="-18 18"/>
    <motor name="Left_Elbow_Pitch" joint="Left_Elbow_Pitch" ctrlrange="-18 18"/>
    <motor name="Left_Elbow_Yaw" joint="Left_Elbow_Yaw" ctrlrange="-18 18"/>
    <motor name="Right_Shoulder_Pitch" joint="Right_Shoulder_Pitch" ctrlrange="-18 18"/>
    <motor name="Right_Shoulder_Roll" joint="Right_Shoulder_Roll" ctrlrange="-18 18"/>
    <motor name="Right_Elbow_Pitch" joint="Right_Elbow_Pitch" ctrlrange="-18 18"/>
    <motor name="Right_Elbow_Yaw" joint="Right_Elbow_Yaw" ctrlrange="-18 18"/>
    <motor name="Waist" joint="Waist" ctrlrange="-30 30"/>
    <motor name="Left_Hip_Pitch" joint="Left_Hip_Pitch" ctrlrange="-45 45"/>
    <motor name="Left_Hip_Roll" joint="Left_Hip_Roll" ctrlrange="-30 30"/>
    <motor name="Left_Hip_Yaw" joint="Left_Hip_Yaw" ctrlrange="-30 30"/>
    <motor name="Left_Knee_Pitch" joint="Left_Knee_Pitch" ctrlrange="-60 60"/>
    <motor name="Left_Ankle_Pitch" joint="Left_Ankle_Pitch" ctrlrange="-20 20"/>
    <motor name="Left_Ankle_Roll" joint="Left_Ankle_Roll" ctrlrange="-15 15"/>
    <motor name="Right_Hip_Pitch" joint="Right_Hip_Pitch" ctrlrange="-45 45"/>
    <motor name="Right_Hip_Roll" joint="Right_Hip_Roll" ctrlrange="-30 30"/>
    <motor name="Right_Hip_Yaw" joint="Right_Hip_Yaw" ctrlrange="-30 30"/>
    <motor name="Right_Knee_Pitch" joint="Right_Knee_Pitch" ctrlrange="-60 60"/>
    <motor name="Right_Ankle_Pitch" joint="Right_Ankle_Pitch" ctrlrange="-20 20"/>
    <motor name="Right_Ankle_Roll" joint="Right_Ankle_Roll" ctrlrange="-15 15"/>
  </actuator>
</mujoco>
