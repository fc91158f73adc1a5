# ROBOTIS OP3 under op3_manager, whose cycle is 8 ms. Its topics are absolute: for several robots, see the
# roster's `namespaced`.
format_version: 1
robot: op3
# Not direct_control's topic of the same name, which spreads each move over half a second.
command:
  topic: /robotis/set_joint_states
  type: sensor_msgs/msg/JointState
  joints: position
# The driver ignores targets for a joint that one of its motion modules holds.
enable:
  topic: /robotis/enable_ctrl_module
  type: std_msgs/msg/String
  data: none
# An operator who calls for the initial pose, or gives a joint to a motion module, takes the robot over.
overrides:
  - {topic: /robotis/base/ini_pose, type: std_msgs/msg/String}
  - topic: /robotis/present_joint_ctrl_modules
    type: robotis_controller_msgs/msg/JointCtrlModule
    unless: {module_name: none}
    optional: true
unloaded: [head_pan, head_tilt, l_sho_pitch, r_sho_pitch, l_sho_roll, r_sho_roll, l_el, r_el]
readings:
  joint_angles:
    topic: /robotis/present_joint_states
    type: sensor_msgs/msg/JointState
    rate: 125
    joints: position
  # The driver has turned both into the trunk's frame. Its orientation comes from the accelerometer alone, and is unused.
  gyro:
    topic: /robotis/open_cr/imu
    type: sensor_msgs/msg/Imu
    rate: 125
    fields:
      angular_velocity.x: {x: 1}
      angular_velocity.y: {y: 1}
      angular_velocity.z: {z: 1}
  accelerometer:
    topic: /robotis/open_cr/imu
    type: sensor_msgs/msg/Imu
    rate: 125
    fields:
      linear_acceleration.x: {x: 1}
      linear_acceleration.y: {y: 1}
      linear_acceleration.z: {z: 1}
# As op3_bringup's usb_cam publishes it. Only a policy with a camera listens.
camera:
  topic: /usb_cam_node/image_raw
  other_topics: [image_raw, /image_raw]    # usb_cam, started on its own
  type: sensor_msgs/msg/Image
  rate: 30
twist:
  topic: cmd_vel
  type: geometry_msgs/msg/Twist
  fields:
    linear.x: {linear_x: 1}
    linear.y: {linear_y: 1}
    angular.z: {angular_z: 1}
