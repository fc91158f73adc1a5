<!-- ROBOTIS OP3. Names, dimensions, masses and inertias follow ROBOTIS's op3_description, and the solids enclose the
     collision meshes of its MuJoCo Menagerie model. The servo is as identified in arXiv 2304.13653.
     The trunk's origin is between the hips' yaw joints. At zero, the legs are straight and the arms point sideways.
     Each range ends about where a link meets its neighbour. Head pan, shoulder pitch and hip yaw meet nothing,
     and have the limits of ROBOTIS's URDF. A right joint mirrors its left one at the negated angle.
     Collision bits: 1 is the floor, 2 is everything that stands on it. -->
<mujoco model="op3">
  <compiler angle="radian"/>
  <default>
    <!-- A Dynamixel XM430-W350. The damping is its back-EMF: it uses up the 4.1 Nm at 3.8 rad/s, the speed limit. -->
    <joint damping="1.084" armature="0.045" frictionloss="0.03"/>
    <position kp="18.25" forcerange="-4.1 4.1" inheritrange="1"/>
    <geom type="box" mass="0"/>
    <!-- Boxes fit these links so closely that no pair needs excluding, and capsules are hardly faster on a CPU.
         The neck's, shoulders' and hips' small brackets lie sheltered between them. -->
    <default class="solid">
      <geom contype="3" conaffinity="2" group="3" solref="0.02 1"/>
    </default>
    <default class="frame">
      <geom contype="0" conaffinity="0" group="2" rgba="0.68 0.69 0.71 1"/>
      <default class="servo">
        <geom rgba="0.1 0.1 0.11 1"/>
      </default>
    </default>
  </default>
  <worldbody>
    <body name="body_link" pos="0 0 0.27915">
      <freejoint name="body_link"/>
      <inertial pos="-0.01501 0.00013 0.06582" mass="1.34928"
                fullinertia="3.405e-3 2.969e-3 3.173e-3 5.72e-6 -4.256e-5 -5.9e-7"/>
      <site name="imu" group="5"/>
      <geom name="trunk" class="solid" size="0.0561 0.0646 0.0705" pos="-0.0161 0 0.0705"/>
      <!-- All four in one box. A fallen robot rests on them. -->
      <geom name="handles" class="solid" size="0.08725 0.0575 0.03375" pos="-0.01675 0 0.07825"/>
      <geom class="frame" size="0.047 0.058 0.04825" pos="-0.013 0 0.08825"/>
      <!-- A vest in the team's colour, for the other robots' cameras. -->
      <geom name="jersey" class="servo" size="0.057 0.061 0.04" pos="-0.016 0 0.08"/>
      <geom class="servo" size="0.038 0.049 0.02" pos="-0.024 0 0.02"/>
      <geom class="servo" type="capsule" size="0.005" fromto="0.0655 0.052 0.054 0.0655 0.052 0.106"/>
      <geom class="servo" type="capsule" size="0.005" fromto="0.0655 -0.052 0.054 0.0655 -0.052 0.106"/>
      <geom class="servo" type="capsule" size="0.005" fromto="-0.099 0.052 0.05 -0.099 0.052 0.102"/>
      <geom class="servo" type="capsule" size="0.005" fromto="-0.099 -0.052 0.05 -0.099 -0.052 0.102"/>
      <geom class="servo" type="cylinder" size="0.005" fromto="-0.099 0.052 0.05 0.0655 0.052 0.054"/>
      <geom class="servo" type="cylinder" size="0.005" fromto="-0.099 -0.052 0.05 0.0655 -0.052 0.054"/>
      <geom class="servo" type="cylinder" size="0.005" fromto="-0.099 0.052 0.102 0.0655 0.052 0.106"/>
      <geom class="servo" type="cylinder" size="0.005" fromto="-0.099 -0.052 0.102 0.0655 -0.052 0.106"/>
      <body name="head_pan_link" pos="-0.001 0 0.1365">
        <joint name="head_pan" axis="0 0 1" range="-2.83 2.83"/>
        <inertial pos="0.00233 0 0.00823" mass="0.01176"
                  fullinertia="3.97e-6 1.65e-6 3.87e-6 0 -3.1e-7 0"/>
        <geom class="frame" size="0.013 0.021 0.015" pos="0.005 0 0.015"/>
        <body name="head_tilt_link" pos="0.01 0.019 0.0285">
          <joint name="head_tilt" axis="0 -1 0" range="-2.1 1.8"/>
          <inertial pos="0.0023 -0.01863 0.0277" mass="0.13631"
                    fullinertia="1.061e-4 8.721e-5 4.529e-5 1.1e-7 -9.1e-6 8.4e-7"/>
          <camera name="egocentric" pos="0.01425 -0.019 0.04975" xyaxes="0 -1 0 0 0 1" fovy="43.3"/>
          <geom name="head" class="solid" size="0.0163 0.04705 0.0388" pos="0 -0.01895 0.0275"/>
          <!-- Apart from the head, which would otherwise meet the trunk before it could look at the feet. -->
          <geom name="eyes" class="solid" size="0.0062 0.0294 0.0076" pos="0.0222 -0.019 0.0592"/>
          <geom class="servo" size="0.014 0.018 0.023" pos="0 -0.019 0.012"/>
          <geom class="frame" size="0.016 0.047 0.015" pos="0 -0.019 0.05"/>
          <geom class="servo" type="cylinder" size="0.01" fromto="0.014 -0.019 0.04975 0.019 -0.019 0.04975"/>
          <geom class="servo" type="cylinder" size="0.0074" fromto="0.016 0.003 0.0593 0.028 0.003 0.0593"/>
          <geom class="servo" type="cylinder" size="0.0074" fromto="0.016 -0.041 0.0593 0.028 -0.041 0.0593"/>
        </body>
      </body>
      <body name="l_sho_pitch_link" pos="-0.001 0.06 0.111">
        <joint name="l_sho_pitch" axis="0 1 0" range="-2.83 2.83"/>
        <inertial pos="0 0.00823 -0.00233" mass="0.01176"
                  fullinertia="1.65e-6 3.87e-6 3.97e-6 0 0 3.1e-7"/>
        <geom class="frame" size="0.021 0.0155 0.014" pos="0 0.0155 -0.004"/>
        <geom class="servo" type="cylinder" size="0.008" fromto="-0.0215 0.0285 -0.01 0.0215 0.0285 -0.01"/>
        <body name="l_sho_roll_link" pos="0.019 0.0285 -0.01">
          <joint name="l_sho_roll" axis="-1 0 0" range="-1.85 1.8"/>
          <inertial pos="-0.01844 0.04514 0.00028" mass="0.17758"
                    fullinertia="2.28e-4 3.042e-5 2.347e-4 -1e-8 3e-8 5.9e-7"/>
          <geom name="l_upper_arm" class="solid" size="0.0213 0.0565 0.0151" pos="-0.0167 0.0452 0.0007"/>
          <geom class="servo" size="0.017 0.05625 0.014" pos="-0.019 0.04525 0"/>
          <geom class="frame" size="0.019 0.017 0.01525" pos="-0.019 0.045 0.00025"/>
          <body name="l_el_link" pos="0 0.0904 -0.0001">
            <joint name="l_el" axis="1 0 0" range="-2.57 2.55"/>
            <inertial pos="-0.019 0.07033 0.0038" mass="0.04127"
                      fullinertia="6.196e-5 1.231e-5 6.854e-5 0 0 -3.72e-6"/>
            <geom name="l_forearm" class="solid" size="0.021 0.07465 0.015" pos="-0.019 0.07215 0"/>
            <geom class="frame" size="0.021 0.02875 0.012" pos="-0.019 0.02625 0"/>
            <geom class="frame" size="0.018 0.04 0.006" pos="-0.019 0.095 0.009"/>
            <geom class="servo" size="0.018 0.007 0.0105" pos="-0.019 0.139 0.0015"/>
            <geom class="servo" type="cylinder" size="0.008" fromto="-0.0405 0 0 0.0025 0 0"/>
          </body>
        </body>
      </body>
      <body name="r_sho_pitch_link" pos="-0.001 -0.06 0.111">
        <joint name="r_sho_pitch" axis="0 -1 0" range="-2.83 2.83"/>
        <inertial pos="0 -0.00823 -0.00233" mass="0.01176"
                  fullinertia="1.65e-6 3.87e-6 3.97e-6 0 0 -3.1e-7"/>
        <geom class="frame" size="0.021 0.0155 0.014" pos="0 -0.0155 -0.004"/>
        <geom class="servo" type="cylinder" size="0.008" fromto="-0.0215 -0.0285 -0.01 0.0215 -0.0285 -0.01"/>
        <body name="r_sho_roll_link" pos="0.019 -0.0285 -0.01">
          <joint name="r_sho_roll" axis="-1 0 0" range="-1.8 1.85"/>
          <inertial pos="-0.01844 -0.04514 0.00028" mass="0.17758"
                    fullinertia="2.28e-4 3.042e-5 2.347e-4 1e-8 3e-8 -5.9e-7"/>
          <geom name="r_upper_arm" class="solid" size="0.0213 0.0565 0.0151" pos="-0.0167 -0.0452 0.0007"/>
          <geom class="servo" size="0.017 0.05625 0.014" pos="-0.019 -0.04525 0"/>
          <geom class="frame" size="0.019 0.017 0.01525" pos="-0.019 -0.045 0.00025"/>
          <body name="r_el_link" pos="0 -0.0904 -0.0001">
            <joint name="r_el" axis="1 0 0" range="-2.55 2.57"/>
            <inertial pos="-0.019 -0.07033 0.0038" mass="0.04127"
                      fullinertia="6.196e-5 1.231e-5 6.854e-5 0 0 3.72e-6"/>
            <geom name="r_forearm" class="solid" size="0.021 0.07465 0.015" pos="-0.019 -0.07215 0"/>
            <geom class="frame" size="0.021 0.02875 0.012" pos="-0.019 -0.02625 0"/>
            <geom class="frame" size="0.018 0.04 0.006" pos="-0.019 -0.095 0.009"/>
            <geom class="servo" size="0.018 0.007 0.0105" pos="-0.019 -0.139 0.0015"/>
            <geom class="servo" type="cylinder" size="0.008" fromto="-0.0405 0 0 0.0025 0 0"/>
          </body>
        </body>
      </body>
      <body name="l_hip_yaw_link" pos="0 0.035 0">
        <joint name="l_hip_yaw" axis="0 0 -1" range="-2.83 2.83"/>
        <inertial pos="-0.00157 0 -0.00774" mass="0.01181"
                  fullinertia="1.51e-6 4.3e-6 4.12e-6 0 1e-8 0"/>
        <geom class="frame" size="0.0225 0.0125 0.0155" pos="-0.0015 0 -0.0155"/>
        <body name="l_hip_roll_link" pos="-0.024 0 -0.0285">
          <joint name="l_hip_roll" axis="-1 0 0" range="-1.95 1.6"/>
          <inertial pos="0.00388 0.00028 -0.01214" mass="0.17886"
                    fullinertia="4.661e-5 1.252e-4 1.086e-4 -1.01e-6 -1.31e-6 -6e-8"/>
          <geom name="l_hip" class="solid" size="0.0399 0.0212 0.0233" pos="0.0039 0.0022 -0.012"/>
          <geom class="servo" size="0.038 0.018 0.023" pos="0.002 0 -0.012"/>
          <body name="l_hip_pitch_link" pos="0.0241 0.019 0">
            <joint name="l_hip_pitch" axis="0 1 0" range="-1.95 0.5"/>
            <inertial pos="0.00059 -0.01901 -0.08408" mass="0.11543"
                      fullinertia="1.05e-4 9.613e-5 2.493e-5 -1e-8 -7.1e-7 3.53e-6"/>
            <geom name="l_thigh" class="solid" size="0.01545 0.02325 0.06195" pos="0.00045 -0.01875 -0.05945"/>
            <geom class="frame" size="0.013 0.022 0.04025" pos="0 -0.02 -0.03775"/>
            <geom class="servo" size="0.0145 0.018 0.0255" pos="0 -0.019 -0.0955"/>
            <geom class="servo" type="cylinder" size="0.008" fromto="0 -0.0425 0 0 0.0025 0"/>
            <body name="l_knee_link" pos="0 0 -0.11015">
              <joint name="l_knee" axis="0 1 0" range="-2.55 2.55"/>
              <inertial pos="0 -0.02151 -0.055" mass="0.04015"
                        fullinertia="3.715e-5 2.751e-5 1.511e-5 0 0 0"/>
              <!-- The ankle's box holds the shin's rounded end, where corners would catch on the foot. -->
              <geom name="l_shin" class="solid" size="0.015 0.022 0.05225" pos="0 -0.02 -0.04975"/>
              <geom class="frame" size="0.012 0.022 0.0575" pos="0 -0.02 -0.055"/>
              <geom class="servo" type="cylinder" size="0.008" fromto="0 -0.0425 0 0 0.0025 0"/>
              <geom class="servo" type="cylinder" size="0.008" fromto="0 -0.0425 -0.11 0 0.0025 -0.11"/>
              <body name="l_ank_pitch_link" pos="0 0 -0.11">
                <joint name="l_ank_pitch" axis="0 -1 0" range="-0.53 1.7"/>
                <inertial pos="-0.02022 -0.01872 0.01214" mass="0.17886"
                          fullinertia="4.661e-5 1.252e-4 1.086e-4 -1.01e-6 1.31e-6 6e-8"/>
                <geom name="l_ankle" class="solid" size="0.0399 0.02325 0.0233" pos="-0.0202 -0.01875 0.012"/>
                <geom class="servo" size="0.038 0.018 0.023" pos="-0.022 -0.019 0.012"/>
                <body name="l_ank_roll_link" pos="-0.0241 -0.019 0">
                  <joint name="l_ank_roll" axis="1 0 0" range="-1.55 1.55"/>
                  <inertial pos="0.02373 0.01037 -0.0276" mass="0.06934"
                            fullinertia="4.034e-5 7.874e-5 1.158e-4 -1.9e-7 1.2e-7 1.01e-6"/>
                  <!-- 2 mm oversize all round, so that a gait learned here clears the real feet. -->
                  <geom name="l_foot" class="solid" size="0.0655 0.041 0.004" pos="0.024 0.0125 -0.0265"/>
                  <geom class="frame" size="0.0635 0.04 0.00275" pos="0.024 0.0125 -0.02775"/>
                  <geom class="frame" size="0.0225 0.0125 0.01375" pos="0.0225 0 -0.01125"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
      <body name="r_hip_yaw_link" pos="0 -0.035 0">
        <joint name="r_hip_yaw" axis="0 0 -1" range="-2.83 2.83"/>
        <inertial pos="-0.00157 0 -0.00774" mass="0.01181"
                  fullinertia="1.51e-6 4.3e-6 4.12e-6 0 1e-8 0"/>
        <geom class="frame" size="0.0225 0.0125 0.0155" pos="-0.0015 0 -0.0155"/>
        <body name="r_hip_roll_link" pos="-0.024 0 -0.0285">
          <joint name="r_hip_roll" axis="-1 0 0" range="-1.6 1.95"/>
          <inertial pos="0.00388 -0.00028 -0.01214" mass="0.17886"
                    fullinertia="4.661e-5 1.252e-4 1.086e-4 1.01e-6 -1.31e-6 6e-8"/>
          <geom name="r_hip" class="solid" size="0.0399 0.0212 0.0233" pos="0.0039 -0.0022 -0.012"/>
          <geom class="servo" size="0.038 0.018 0.023" pos="0.002 0 -0.012"/>
          <body name="r_hip_pitch_link" pos="0.0241 -0.019 0">
            <joint name="r_hip_pitch" axis="0 -1 0" range="-0.5 1.95"/>
            <inertial pos="0.00059 0.01901 -0.08408" mass="0.11543"
                      fullinertia="1.05e-4 9.613e-5 2.493e-5 1e-8 -7.1e-7 -3.53e-6"/>
            <geom name="r_thigh" class="solid" size="0.01545 0.02325 0.06195" pos="0.00045 0.01875 -0.05945"/>
            <geom class="frame" size="0.013 0.022 0.04025" pos="0 0.02 -0.03775"/>
            <geom class="servo" size="0.0145 0.018 0.0255" pos="0 0.019 -0.0955"/>
            <geom class="servo" type="cylinder" size="0.008" fromto="0 0.0425 0 0 -0.0025 0"/>
            <body name="r_knee_link" pos="0 0 -0.11015">
              <joint name="r_knee" axis="0 -1 0" range="-2.55 2.55"/>
              <inertial pos="0 0.02151 -0.055" mass="0.04015"
                        fullinertia="3.715e-5 2.751e-5 1.511e-5 0 0 0"/>
              <geom name="r_shin" class="solid" size="0.015 0.022 0.05225" pos="0 0.02 -0.04975"/>
              <geom class="frame" size="0.012 0.022 0.0575" pos="0 0.02 -0.055"/>
              <geom class="servo" type="cylinder" size="0.008" fromto="0 0.0425 0 0 -0.0025 0"/>
              <geom class="servo" type="cylinder" size="0.008" fromto="0 0.0425 -0.11 0 -0.0025 -0.11"/>
              <body name="r_ank_pitch_link" pos="0 0 -0.11">
                <joint name="r_ank_pitch" axis="0 1 0" range="-1.7 0.53"/>
                <inertial pos="-0.02022 0.01872 0.01214" mass="0.17886"
                          fullinertia="4.661e-5 1.252e-4 1.086e-4 1.01e-6 1.31e-6 -6e-8"/>
                <geom name="r_ankle" class="solid" size="0.0399 0.02325 0.0233" pos="-0.0202 0.01875 0.012"/>
                <geom class="servo" size="0.038 0.018 0.023" pos="-0.022 0.019 0.012"/>
                <body name="r_ank_roll_link" pos="-0.0241 0.019 0">
                  <joint name="r_ank_roll" axis="1 0 0" range="-1.55 1.55"/>
                  <inertial pos="0.02373 -0.01037 -0.0276" mass="0.06934"
                            fullinertia="4.034e-5 7.874e-5 1.158e-4 1.9e-7 1.2e-7 -1.01e-6"/>
                  <geom name="r_foot" class="solid" size="0.0655 0.041 0.004" pos="0.024 -0.0125 -0.0265"/>
                  <geom class="frame" size="0.0635 0.04 0.00275" pos="0.024 -0.0125 -0.02775"/>
                  <geom class="frame" size="0.0225 0.0125 0.01375" pos="0.0225 0 -0.01125"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="head_pan" joint="head_pan"/>
    <position name="head_tilt" joint="head_tilt"/>
    <position name="l_sho_pitch" joint="l_sho_pitch"/>
    <position name="l_sho_roll" joint="l_sho_roll"/>
    <position name="l_el" joint="l_el"/>
    <position name="r_sho_pitch" joint="r_sho_pitch"/>
    <position name="r_sho_roll" joint="r_sho_roll"/>
    <position name="r_el" joint="r_el"/>
    <position name="l_hip_yaw" joint="l_hip_yaw"/>
    <position name="l_hip_roll" joint="l_hip_roll"/>
    <position name="l_hip_pitch" joint="l_hip_pitch"/>
    <position name="l_knee" joint="l_knee"/>
    <position name="l_ank_pitch" joint="l_ank_pitch"/>
    <position name="l_ank_roll" joint="l_ank_roll"/>
    <position name="r_hip_yaw" joint="r_hip_yaw"/>
    <position name="r_hip_roll" joint="r_hip_roll"/>
    <position name="r_hip_pitch" joint="r_hip_pitch"/>
    <position name="r_knee" joint="r_knee"/>
    <position name="r_ank_pitch" joint="r_ank_pitch"/>
    <position name="r_ank_roll" joint="r_ank_roll"/>
  </actuator>
</mujoco>
