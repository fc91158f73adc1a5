# Unitree Go2, through unitree_ros2. Its topics are absolute: give each robot its own network.
format_version: 1
robot: go2
command:
  topic: /lowcmd
  type: unitree_go/msg/LowCmd
  joints: motor_cmd[].q
motors:
  stiffness: motor_cmd[].kp
  damping: motor_cmd[].kd
  stop_damping: 8
  rate: 500
  fixed:
    head[0]: 0xFE
    head[1]: 0xEF
    level_flag: 0xFF
    motor_cmd[].mode: 1
  checksum: {field: crc, algorithm: crc32_mpeg2_words}
  stop_button:    # Select
    field: wireless_remote[2]
    mask: 8
  # The switcher's API 1003 ends the robot's own controller, and 1001 names the one that runs. There is no `release`,
  # since a controller that is started again may stand the robot up.
  take:
    - topic: /api/sport/request    # It lies down first, or it would drop.
      type: unitree_api/msg/Request
      request: {header.identity.api_id: 1005}
      wait: 2
    - topic: /api/motion_switcher/request
      type: unitree_api/msg/Request
      request: {header.identity.api_id: 1003}
      reply: {topic: /api/motion_switcher/response, type: unitree_api/msg/Response, id: header.identity.id}
    - topic: /api/motion_switcher/request
      type: unitree_api/msg/Request
      request: {header.identity.api_id: 1001}
      reply: {topic: /api/motion_switcher/response, type: unitree_api/msg/Response, id: header.identity.id}
      expect: {header.status.code: 0, data.name: ""}
  # The gains are those with which Unitree's example stands it up.
  joints:
    - {name: FR_hip_joint, stiffness: 60, damping: 5}
    - {name: FR_thigh_joint, stiffness: 60, damping: 5}
    - {name: FR_calf_joint, stiffness: 60, damping: 5}
    - {name: FL_hip_joint, stiffness: 60, damping: 5}
    - {name: FL_thigh_joint, stiffness: 60, damping: 5}
    - {name: FL_calf_joint, stiffness: 60, damping: 5}
    - {name: RR_hip_joint, stiffness: 60, damping: 5}
    - {name: RR_thigh_joint, stiffness: 60, damping: 5}
    - {name: RR_calf_joint, stiffness: 60, damping: 5}
    - {name: RL_hip_joint, stiffness: 60, damping: 5}
    - {name: RL_thigh_joint, stiffness: 60, damping: 5}
    - {name: RL_calf_joint, stiffness: 60, damping: 5}
readings:
  joint_angles:
    topic: /lowstate
    type: unitree_go/msg/LowState
    reliability: best_effort
    rate: 500
    joints: motor_state[].q
  joint_velocities:
    topic: /lowstate
    type: unitree_go/msg/LowState
    reliability: best_effort
    rate: 500
    joints: motor_state[].dq
  gyro:
    topic: /lowstate
    type: unitree_go/msg/LowState
    reliability: best_effort
    rate: 500
    fields:
      imu_state.gyroscope[0]: {x: 1}
      imu_state.gyroscope[1]: {y: 1}
      imu_state.gyroscope[2]: {z: 1}
  accelerometer:
    topic: /lowstate
    type: unitree_go/msg/LowState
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
