<!-- A model car of one sixteenth scale. One motor drives the rear wheels through a differential. -->
<mujoco model="car">
  <default>
    <default class="tyre">
      <geom type="sphere" size="0.03" mass="0.03" rgba="0.1 0.1 0.1 1"/>
      <joint axis="0 1 0" armature="0.0005"/>
    </default>
    <default class="knuckle">
      <joint axis="0 0 1" range="-50 50" armature="0.002" damping="0.02"/>
      <position kp="1" ctrlrange="-0.85 0.85" forcerange="-0.3 0.3"/>
    </default>
  </default>
  <worldbody>
    <body name="chassis" pos="0 0 0.03">
      <freejoint/>
      <geom name="jersey" type="box" size="0.08 0.03 0.015" pos="0 0 0.005" mass="0.8"/>
      <body name="rear_left" pos="-0.06 0.05 0"><joint name="rear_left" class="tyre"/><geom class="tyre"/></body>
      <body name="rear_right" pos="-0.06 -0.05 0"><joint name="rear_right" class="tyre"/><geom class="tyre"/></body>
      <body name="front_left" pos="0.06 0.05 0">
        <joint name="steer_left" class="knuckle"/><joint name="front_left" class="tyre"/><geom class="tyre"/>
      </body>
      <body name="front_right" pos="0.06 -0.05 0">
        <joint name="steer_right" class="knuckle"/><joint name="front_right" class="tyre"/><geom class="tyre"/>
      </body>
    </body>
  </worldbody>
  <tendon>
    <fixed name="axle"><joint joint="rear_left" coef="0.5"/><joint joint="rear_right" coef="0.5"/></fixed>
  </tendon>
  <actuator>
    <velocity name="motor" tendon="axle" kv="0.03" ctrlrange="-14 14" forcerange="-0.12 0.12"/>
    <position name="steer_left" joint="steer_left" class="knuckle"/>
    <position name="steer_right" joint="steer_right" class="knuckle"/>
  </actuator>
</mujoco>
