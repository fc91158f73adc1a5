format_version: 1
name: op3
description: ROBOTIS OP3, a humanoid of 51 cm with 20 joints.
model: op3.xml
radius: 0.12
control_rate: 40
substeps: 3
drive:
  kind: legs
  max_speed: 0.65
  max_side_speed: 0.2
  max_turn_rate: 3.2
  # Above the servo's own 3.8 rad/s, because it gives full torque only when 0.2 rad short of its target.
  max_joint_speed: 12
  height: 0.253
  shoulders: 0.111
  cadence: [2.3, 1.7]
  walker: op3-walk
  riser: op3-getup
  # Each `within` is from ROBOTIS's kinematics library, and spares the cables.
  joints:
    - {name: head_pan, sign: -1, within: [-1.57, 1.57]}
    - {name: head_tilt, sign: 1}
    - {name: l_sho_pitch, twin: r_sho_pitch, sign: -1, freedom: 0.6}
    - {name: l_sho_roll, twin: r_sho_roll, sign: -1, stance: 1.2, crouch: 1.2}
    - {name: l_el, twin: r_el, sign: -1, stance: -0.35, crouch: -0.35}
    - {name: l_hip_yaw, twin: r_hip_yaw, sign: -1, within: [-1.41, 1.41], freedom: 0.6, turn: -0.28}
    - {name: l_hip_roll, twin: r_hip_roll, sign: -1, freedom: 0.6, stance: -0.03, crouch: -0.03, aside: -0.09, turn: -0.06}
    - {name: l_hip_pitch, twin: r_hip_pitch, sign: -1, freedom: 1, stance: -0.45, crouch: -1.3, lift: -0.26, forward: -0.42}
    - {name: l_knee, twin: r_knee, sign: -1, within: [-0.31, 2.55], freedom: 1, stance: 0.96, crouch: 2.3, lift: 0.52}
    - {name: l_ank_pitch, twin: r_ank_pitch, sign: -1, freedom: 1, stance: 0.54, crouch: 1.11, lift: 0.26, forward: -0.3}
    - {name: l_ank_roll, twin: r_ank_roll, sign: -1, freedom: 0.6, stance: -0.03, crouch: -0.03, aside: -0.09, turn: -0.06}
  rise_seconds: 0.28
  # Found by a cross-entropy search on this model, open loop, from random falls.
  rise:
    - {name: l_sho_pitch, front: [-1.24, -1.75, -1.55, -0.7, -0.44], back: [0.65, 1.11, 2.04, -0.17, -0.99]}
    - {name: l_sho_roll, front: [1.1, 0.19, 1.58, 1.48, 1.54], back: [1.35, -0.07, 1.42, 1.48, 0.77]}
    - {name: l_el, front: [-0.38, 0.51, -0.36, -0.99, 0.14], back: [0.08, 1.74, -1.15, -0.87, -0.59]}
    - {name: l_hip_pitch, front: [-1.49, -1.52, -1.86, -1.69, -1.18], back: [-0.55, 0.24, 0.33, 0.01, -0.41]}
    - {name: l_knee, front: [1.77, 1.72, 2.35, 2.31, 1.65], back: [1.91, 1.64, 2.35, 1.51, 0.71]}
    - {name: l_ank_pitch, front: [1.17, 1.4, 1.54, 1.02, 0.78], back: [0.31, 1.39, 1.09, 1.22, 0.38]}
# A Logitech C920, 43.3° from top to bottom.
camera:
  lens: {width: 640, height: 480, fx: 604.6, fy: 604.6, cx: 319.5, cy: 239.5}
  position: [0.0233, 0, 0.2148]
  neck: {pan: head_pan, tilt: head_tilt, pivot: [0.009, 0, 0.165]}
defaults:
  randomisation:
    mass: [0.95, 1.05]
    friction: [0.5, 1.0]
    motor_strength: [0.9, 1.1]
    command_delay: [0.01, 0.04]
    push_interval: 2
  sensors:
    delay: [0.01, 0.05]
    imu_lag: 0.026
    accelerometer_bias: 0.5
