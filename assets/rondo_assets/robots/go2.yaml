format_version: 1
name: go2
description: Unitree Go2, a quadruped with 12 joints.
model: go2.xml
radius: 0.35
control_rate: 50
substeps: 2
drive:
  kind: legs
  max_speed: 1.33
  max_side_speed: 0.44
  max_turn_rate: 2.49
  max_joint_speed: 30
  height: 0.32
  shoulders: 0.057
  cadence: [1.94, 1.94]
  feet: [FL_calf, FR_calf, RL_calf, RR_calf]
  joint_velocities: true
  # Unitree trains with a gain of 20, under which it sags too far to count as standing.
  joints:
    - {name: FL_hip_joint, twin: FR_hip_joint, sign: -1, freedom: 0.6, stance: 0.05, crouch: 0.05, gain: 50, damping: 1.2}
    - {name: FL_thigh_joint, twin: FR_thigh_joint, sign: 1, freedom: 1, stance: 0.8, crouch: 1.3, gain: 50, damping: 1.2}
    - {name: FL_calf_joint, twin: FR_calf_joint, sign: 1, freedom: 1, stance: -1.56, crouch: -2.55, gain: 50, damping: 1.2}
    - {name: RL_hip_joint, twin: RR_hip_joint, sign: -1, freedom: 0.6, stance: 0.05, crouch: 0.05, gain: 50, damping: 1.2}
    - {name: RL_thigh_joint, twin: RR_thigh_joint, sign: 1, freedom: 1, stance: 0.8, crouch: 1.3, gain: 50, damping: 1.2}
    - {name: RL_calf_joint, twin: RR_calf_joint, sign: 1, freedom: 1, stance: -1.56, crouch: -2.55, gain: 50, damping: 1.2}
defaults:
  randomisation:
    mass: [0.9, 1.1]
    friction: [0.5, 1.1]
    motor_strength: [0.9, 1.1]
    command_delay: [0, 0.02]
    push_interval: 3
    push_speed: 0.23
    joint_offset: 0.02
    payload: 1.5
  sensors:
    imu_lag: 0.005
    accelerometer_range: 78
