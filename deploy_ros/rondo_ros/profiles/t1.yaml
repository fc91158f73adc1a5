# Booster T1 with 23 joints, through booster_robotics_sdk_ros2. Its topics are absolute: give each robot its own domain.
format_version: 1
robot: t1
command:
  topic: /joint_ctrl
  type: booster_interface/msg/LowCmd
  joints: motor_cmd[].q
motors:
  stiffness: motor_cmd[].kp
  damping: motor_cmd[].kd
  stop_damping: 3    # Until `release` has put it in its own damping mode.
  rate: 500
  fixed: {cmd_type: 1}    # Serial: the ankles' pitch and roll, not the two motors behind them.
  # Its custom mode begins with the last command that it has heard.
  hold_first: true
  # API 2000 changes the mode, and 2017 tells it. Mode 3 is custom, and 0 is damping.
  take:
    - service: /booster_rpc_service
      type: booster_interface/srv/RpcService
      request: {msg.api_id: 2000, msg.body: '{"mode": 3}'}
    - service: /booster_rpc_service
      type: booster_interface/srv/RpcService
      request: {msg.api_id: 2017}
      expect: {msg.status: 0, msg.body.mode: 3}
  # Only from the custom mode. If its remote control has taken it back, it may be walking, and would fall.
  release:
    - service: /booster_rpc_service
      type: booster_interface/srv/RpcService
      request: {msg.api_id: 2017}
      expect: {msg.status: 0, msg.body.mode: 3}
    - service: /booster_rpc_service
      type: booster_interface/srv/RpcService
      request: {msg.api_id: 2000, msg.body: '{"mode": 0}'}
      expect: {msg.status: 0}
  # The gains are those with which booster_deploy stands it up.
  joints:
    - {name: AAHead_yaw, stiffness: 40, damping: 0.65}
    - {name: Head_pitch, stiffness: 40, damping: 0.65}
    - {name: Left_Shoulder_Pitch, stiffness: 40, damping: 0.5}
    - {name: Left_Shoulder_Roll, stiffness: 50, damping: 1.5}
    - {name: Left_Elbow_Pitch, stiffness: 20, damping: 0.2}
    - {name: Left_Elbow_Yaw, stiffness: 20, damping: 0.2}
    - {name: Right_Shoulder_Pitch, stiffness: 40, damping: 0.5}
    - {name: Right_Shoulder_Roll, stiffness: 50, damping: 1.5}
    - {name: Right_Elbow_Pitch, stiffness: 20, damping: 0.2}
    - {name: Right_Elbow_Yaw, stiffness: 20, damping: 0.2}
    - {name: Waist, stiffness: 350, damping: 5}
    - {name: Left_Hip_Pitch, stiffness: 350, damping: 7.5}
    - {name: Left_Hip_Roll, stiffness: 350, damping: 7.5}
    - {name: Left_Hip_Yaw, stiffness: 180, damping: 3}
    - {name: Left_Knee_Pitch, stiffness: 350, damping: 5.5}
    - {name: Left_Ankle_Pitch, stiffness: 350, damping: 5}
    - {name: Left_Ankle_Roll, stiffness: 350, damping: 5}
    - {name: Right_Hip_Pitch, stiffness: 350, damping: 7.5}
    - {name: Right_Hip_Roll, stiffness: 350, damping: 7.5}
    - {name: Right_Hip_Yaw, stiffness: 180, damping: 3}
    - {name: Right_Knee_Pitch, stiffness: 350, damping: 5.5}
    - {name: Right_Ankle_Pitch, stiffness: 350, damping: 5}
    - {name: Right_Ankle_Roll, stiffness: 350, damping: 5}
unloaded: [AAHead_yaw, Head_pitch, Left_Elbow_Pitch, Right_Elbow_Pitch, Left_Elbow_Yaw, Right_Elbow_Yaw]
readings:
  joint_angles:
    topic: /low_state
    type: booster_interface/msg/LowState
    reliability: best_effort
    rate: 500
    joints: motor_state_serial[].q
  joint_velocities:
    topic: /low_state
    type: booster_interface/msg/LowState
    reliability: best_effort
    rate: 500
    joints: motor_state_serial[].dq
  gyro:
    topic: /low_state
    type: booster_interface/msg/LowState
    reliability: best_effort
    rate: 500
    fields:
      imu_state.gyro[0]: {x: 1}
      imu_state.gyro[1]: {y: 1}
      imu_state.gyro[2]: {z: 1}
  accelerometer:
    topic: /low_state
    type: booster_interface/msg/LowState
    reliability: best_effort
    rate: 500
    fields:
      imu_state.acc[0]: {x: 1}
      imu_state.acc[1]: {y: 1}
      imu_state.acc[2]: {z: 1}
twist:
  topic: cmd_vel
  type: geometry_msgs/msg/Twist
  fields:
    linear.x: {linear_x: 1}
    linear.y: {linear_y: 1}
    angular.z: {angular_z: 1}
