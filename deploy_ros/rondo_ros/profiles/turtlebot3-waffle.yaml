# TurtleBot3 Waffle Pi whose driver takes TwistStamped: ROBOTIS's default on Jazzy.
format_version: 1
robot: turtlebot3-waffle
command:
  topic: cmd_vel
  type: geometry_msgs/msg/TwistStamped
  fields:
    twist.linear.x: {linear_x: 1}
    twist.angular.z: {angular_z: 1}
readings:
  odometry:
    topic: joint_states
    type: sensor_msgs/msg/JointState
    rate: 20
    # The driver gives the speed of each wheel's rim in m/s, not rad/s. The wheels are 0.288 m apart.
    fields:
      velocity[wheel_left_joint]: {linear_x: 1, angular_z: -0.144}
      velocity[wheel_right_joint]: {linear_x: 1, angular_z: 0.144}
imu:
  topic: imu
  rate: 20
scan: {topic: scan, rate: 5, mount: [-0.064, 0, 0], range_min: 0.12, stamp: last, reversed: true}
pose:
  topic: odom
  type: nav_msgs/msg/Odometry
  rate: 20
# Reliable, as camera_ros publishes it. `image_transport: compressed` in a roster picks the compressed topic.
camera:
  topic: camera/image_raw
  other_topics: [image_raw, /image_raw]    # usb_cam
  type: sensor_msgs/msg/Image
  rate: 30
