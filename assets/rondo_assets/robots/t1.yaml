format_version: 1
name: t1
description: Booster T1, a humanoid of 1.2 m with 23 joints.
model: t1.xml
radius: 0.25
control_rate: 50
substeps: 2
drive:
  kind: legs
  max_speed: 1.09
  max_side_speed: 0.36
  max_turn_rate: 1.91
  max_joint_speed: 18.8
  height: 0.661
  shoulders: 0.219
  cadence: [1.48, 1.48]
  walker: t1-walk
  feet: [left_foot_link, right_foot_link]
  joint_velocities: true
  # The legs' gains are those of Booster's own training. Its ankles are too soft to stand without a policy.
  joints:
    - {name: AAHead_yaw, sign: -1, gain: 20, damping: 0.5}
    - {name: Head_pitch, sign: 1, gain: 20, damping: 0.5}
    - {name: Left_Shoulder_Pitch, twin: Right_Shoulder_Pitch, sign: 1, stance: 0.2, crouch: 0.2, gain: 40, damping: 1}
    - {name: Left_Shoulder_Roll, twin: Right_Shoulder_Roll, sign: -1, stance: -1.35, crouch: -1.35, gain: 40, damping: 1}
    - {name: Left_Elbow_Pitch, twin: Right_Elbow_Pitch, sign: 1, gain: 40, damping: 1}
    - {name: Left_Elbow_Yaw, twin: Right_Elbow_Yaw, sign: -1, stance: -0.5, crouch: -0.5, gain: 40, damping: 1}
    - {name: Waist, sign: -1, gain: 200, damping: 5}
    - {name: Left_Hip_Pitch, twin: Right_Hip_Pitch, sign: 1, freedom: 1, stance: -0.28, crouch: -1.35, gain: 200, damping: 5}
    - {name: Left_Hip_Roll, twin: Right_Hip_Roll, sign: -1, freedom: 0.6, gain: 200, damping: 5}
    - {name: Left_Hip_Yaw, twin: Right_Hip_Yaw, sign: -1, freedom: 0.6, gain: 200, damping: 5}
    - {name: Left_Knee_Pitch, twin: Right_Knee_Pitch, sign: 1, freedom: 1, stance: 0.5, crouch: 1.8, gain: 200, damping: 5}
    - {name: Left_Ankle_Pitch, twin: Right_Ankle_Pitch, sign: 1, freedom: 1, stance: -0.22, crouch: -0.65, gain: 50, damping: 1}
    - {name: Left_Ankle_Roll, twin: Right_Ankle_Roll, sign: -1, freedom: 0.6, gain: 50, damping: 1}
defaults:
  randomisation:
    mass: [0.9, 1.1]
    friction: [0.5, 1.1]
    motor_strength: [0.9, 1.1]
    command_delay: [0, 0.02]
    push_interval: 3
    push_speed: 0.3
    joint_offset: 0.02
    payload: 3.2
  sensors:
    imu_lag: 0.005
    accelerometer_range: 78
