<!-- TurtleBot3 Burger. Dimensions and masses follow ROBOTIS's turtlebot3_description.
     The body's origin is on the floor under the middle of the axle (base_footprint).
     Collision bits: 1 is the floor, 2 is everything that stands on it. -->
<mujoco model="turtlebot3">
  <compiler angle="radian"/>
  <default>
    <default class="visual">
      <geom contype="0" conaffinity="0" group="2" mass="0" rgba="0.15 0.15 0.17 1"/>
    </default>
    <default class="rolling">
      <geom type="sphere" contype="1" conaffinity="0" group="3" priority="1" solref="0.04 1"/>
    </default>
    <default class="wheel">
      <!-- The armature is the rotor's inertia, seen through the 258.5:1 gearbox. -->
      <joint axis="0 1 0" armature="0.003"/>
      <!-- 6.667 rad/s is 0.22 m/s. The torque is an XL430's under a steady load, well below its stall. -->
      <velocity kv="0.1" ctrlrange="-6.667 6.667" forcerange="-0.7 0.7"/>
    </default>
  </default>
  <worldbody>
    <body name="base">
      <freejoint name="base"/>
      <!-- Chassis, lidar and caster. The vendor gives no centre of mass: this one rests on the caster. -->
      <inertial pos="-0.025 0 0.06" mass="0.9447" diaginertia="0.0046 0.0045 0.0026"/>
      <!-- The circle that the robot turns within, wheels included. -->
      <geom name="hull" type="cylinder" size="0.105 0.09" pos="0 0 0.1" contype="2" conaffinity="2" condim="1"
            group="3" priority="1" solref="0.04 1" solimp="0.98 0.99 0.001"/>
      <geom name="caster" class="rolling" size="0.005" pos="-0.081 0 0.005" condim="1"/>
      <!-- The lowest plate's front edge, which catches the robot when it pitches forward. -->
      <geom name="skid" class="rolling" size="0.005" pos="0.036 0 0.008" condim="1"/>
      <geom class="visual" type="box" size="0.069 0.069 0.0715" pos="-0.032 0 0.08"/>
      <geom class="visual" type="cylinder" size="0.035 0.02" pos="-0.032 0 0.172"/>
      <!-- A band of card in the team's colour, for the other robots' cameras. -->
      <geom name="jersey" class="visual" type="box" size="0.071 0.071 0.038" pos="-0.032 0 0.115"/>
      <body name="wheel_left" pos="0 0.08 0.033">
        <joint name="wheel_left_joint" class="wheel"/>
        <inertial pos="0 0 0" mass="0.0285" diaginertia="1.12e-5 2.07e-5 1.12e-5"/>
        <!-- A narrow tyre meets a flat floor at one point, as a sphere does. -->
        <geom name="tyre_left" class="rolling" size="0.033" friction="1"/>
        <geom class="visual" type="cylinder" size="0.033 0.009" zaxis="0 1 0"/>
      </body>
      <body name="wheel_right" pos="0 -0.08 0.033">
        <joint name="wheel_right_joint" class="wheel"/>
        <inertial pos="0 0 0" mass="0.0285" diaginertia="1.12e-5 2.07e-5 1.12e-5"/>
        <geom name="tyre_right" class="rolling" size="0.033" friction="1"/>
        <geom class="visual" type="cylinder" size="0.033 0.009" zaxis="0 1 0"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <velocity name="wheel_left" joint="wheel_left_joint" class="wheel"/>
    <velocity name="wheel_right" joint="wheel_right_joint" class="wheel"/>
  </actuator>
</mujoco>
