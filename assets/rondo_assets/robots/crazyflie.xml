<!-- Crazyflie 2.1 with a deck of markers: 92 mm between opposite motors, 45 mm propellers, 33 g.
     A control is a motor's thrust in newtons, and its drag turns the body with 6 mm of arm.
     Collision bits: 1 is the floor, 2 is everything that stands on it. -->
<mujoco model="crazyflie">
  <default>
    <default class="visual">
      <geom contype="0" conaffinity="0" group="2" mass="0" rgba="0.15 0.15 0.17 1"/>
    </default>
    <default class="rotor">
      <geom type="cylinder" size="0.0225 0.001" contype="0" conaffinity="0" group="2" mass="0" rgba="0.6 0.6 0.6 0.5"/>
      <motor ctrlrange="0 0.15"/>
    </default>
    <default class="foot">
      <geom type="sphere" size="0.004" contype="1" conaffinity="0" group="3"/>
    </default>
  </default>
  <worldbody>
    <body name="base" pos="0 0 0.015">
      <freejoint name="base"/>
      <inertial pos="0 0 0" mass="0.033" diaginertia="1.66e-5 1.66e-5 2.93e-5"/>
      <!-- The sphere that the propellers turn within, so that none slips over another. -->
      <geom name="hull" type="sphere" size="0.07" contype="2" conaffinity="2" condim="1" group="3" priority="1"/>
      <geom name="jersey" class="visual" type="box" size="0.016 0.016 0.006"/>
      <site name="m1" pos="0.0325 -0.0325 0"/>
      <site name="m2" pos="-0.0325 -0.0325 0"/>
      <site name="m3" pos="-0.0325 0.0325 0"/>
      <site name="m4" pos="0.0325 0.0325 0"/>
      <geom class="rotor" pos="0.0325 -0.0325 0.012"/>
      <geom class="rotor" pos="-0.0325 -0.0325 0.012"/>
      <geom class="rotor" pos="-0.0325 0.0325 0.012"/>
      <geom class="rotor" pos="0.0325 0.0325 0.012"/>
      <geom class="foot" pos="0.0325 -0.0325 -0.011"/>
      <geom class="foot" pos="-0.0325 -0.0325 -0.011"/>
      <geom class="foot" pos="-0.0325 0.0325 -0.011"/>
      <geom class="foot" pos="0.0325 0.0325 -0.011"/>
    </body>
  </worldbody>
  <actuator>
    <motor name="m1" class="rotor" site="m1" gear="0 0 1 0 0 -0.006"/>
    <motor name="m2" class="rotor" site="m2" gear="0 0 1 0 0 0.006"/>
    <motor name="m3" class="rotor" site="m3" gear="0 0 1 0 0 -0.006"/>
    <motor name="m4" class="rotor" site="m4" gear="0 0 1 0 0 0.006"/>
  </actuator>
</mujoco>
