# Unitree G1 with 29 joints or 23, through unitree_ros2. Its topics are absolute: give each robot its own network.
format_version: 1
robot: g1
command:
  topic: /lowcmd
  type: unitree_hg/msg/LowCmd
  joints: motor_cmd[].q
motors:
  stiffness: motor_cmd[].kp
  damping: motor_cmd[].kd
  stop_damping: 8
  rate: 500
  fixed:
    mode_pr: 0    # Serial: the pitch and roll of the ankles and the waist, not the two motors behind them.
    motor_cmd[].mode: 1
  echo: {mode_machine: mode_machine}
  checksum: {field: crc, algorithm: crc32_mpeg2_words}
  stop_button:    # Select
    field: wireless_remote[2]
    mask: 8
  # The switcher's API 1003 ends the robot's own controller, and 1001 names the one that runs. There is no `release`,
  # since a controller that is started again may stand the robot up.
  take:
    - topic: /api/motion_switcher/request
      type: unitree_api/msg/Request
      request: {header.identity.api_id: 1003}
      reply: {topic: /api/motion_switcher/response, type: unitree_api/msg/Response, id: header.identity.id}
    - topic: /api/motion_switcher/request
      type: unitree_api/msg/Request
      request: {header.identity.api_id: 1001}
      reply: {topic: /api/motion_switcher/response, type: unitree_api/msg/Response, id: header.identity.id}
      expect: {header.status.code: 0, data.name: ""}
  # The gains are those of unitree_rl_gym. The robot does not stand on them alone.
  joints:
    - {name: left_hip_pitch_joint, stiffness: 100, damping: 2}
    - {name: left_hip_roll_joint, stiffness: 100, damping: 2}
    - {name: left_hip_yaw_joint, stiffness: 100, damping: 2}
    - {name: left_knee_joint, stiffness: 150, damping: 4}
    - {name: left_ankle_pitch_joint, stiffness: 40, damping: 2}
    - {name: left_ankle_roll_joint, stiffness: 40, damping: 2}
    - {name: right_hip_pitch_joint, stiffness: 100, damping: 2}
    - {name: right_hip_roll_joint, stiffness: 100, damping: 2}
    - {name: right_hip_yaw_joint, stiffness: 100, damping: 2}
    - {name: right_knee_joint, stiffness: 150, damping: 4}
    - {name: right_ankle_pitch_joint, stiffness: 40, damping: 2}
    - {name: right_ankle_roll_joint, stiffness: 40, damping: 2}
    - {name: waist_yaw_joint, stiffness: 300, damping: 3}
    - {name: waist_roll_joint, stiffness: 300, damping: 3}
    - {name: waist_pitch_joint, stiffness: 300, damping: 3}
    - {name: left_shoulder_pitch_joint, stiffness: 100, damping: 2}
    - {name: left_shoulder_roll_joint, stiffness: 100, damping: 2}
    - {name: left_shoulder_yaw_joint, stiffness: 50, damping: 2}
    - {name: left_elbow_joint, stiffness: 50, damping: 2}
    - {name: left_wrist_roll_joint, stiffness: 20, damping: 1}
    - {name: left_wrist_pitch_joint, stiffness: 20, damping: 1}
    - {name: left_wrist_yaw_joint, stiffness: 20, damping: 1}
    - {name: right_shoulder_pitch_joint, stiffness: 100, damping: 2}
    - {name: right_shoulder_roll_joint, stiffness: 100, damping: 2}
    - {name: right_shoulder_yaw_joint, stiffness: 50, damping: 2}
    - {name: right_elbow_joint, stiffness: 50, damping: 2}
    - {name: right_wrist_roll_joint, stiffness: 20, damping: 1}
    - {name: right_wrist_pitch_joint, stiffness: 20, damping: 1}
    - {name: right_wrist_yaw_joint, stiffness: 20, damping: 1}
readings:
  joint_angles:
    topic: /lowstate
    type: unitree_hg/msg/LowState
    reliability: best_effort
    rate: 500
    joints: motor_state[].q
  joint_velocities:
    topic: /lowstate
    type: unitree_hg/msg/LowState
    reliability: best_effort
    rate: 500
    joints: motor_state[].dq
  gyro:
    topic: /lowstate
    type: unitree_hg/msg/LowState
    reliability: best_effort
    rate: 500
    fields:
      imu_state.gyroscope[0]: {x: 1}
      imu_state.gyroscope[1]: {y: 1}
      imu_state.gyroscope[2]: {z: 1}
  accelerometer:
    topic: /lowstate
    type: unitree_hg/msg/LowState
    reliability: best_effort
    rate: 500
    fields:
      imu_state.accelerometer[0]: {x: 1}
      imu_state.accelerometer[1]: {y: 1}
      imu_state.accelerometer[2]: {z: 1}
twist:
  topic: cmd_vel
  type: geometry_msgs/msg/Twist
  fields:
    linear.x: {linear_x: 1}
    linear.y: {linear_y: 1}
    angular.z: {angular_z: 1}
