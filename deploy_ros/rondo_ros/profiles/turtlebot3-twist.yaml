# TurtleBot3 Burger whose driver takes Twist: ROBOTIS's default on Humble. turtlebot3.yaml explains the rest.
format_version: 1
robot: turtlebot3
command:
  topic: cmd_vel
  type: geometry_msgs/msg/Twist
  fields:
    linear.x: {linear_x: 1}
    angular.z: {angular_z: 1}
readings:
  odometry:
    topic: joint_states
    type: sensor_msgs/msg/JointState
    rate: 20
    fields:
      velocity[wheel_left_joint]: {linear_x: 1, angular_z: -0.08}
      velocity[wheel_right_joint]: {linear_x: 1, angular_z: 0.08}
imu:
  topic: imu
  rate: 20
scan: {topic: scan, rate: 5, mount: [-0.032, 0, 0], range_min: 0.12, stamp: last, reversed: true}
pose:
  topic: odom
  type: nav_msgs/msg/Odometry
  rate: 20
camera:
  topic: camera/image_raw
  other_topics: [image_raw, /image_raw]    # usb_cam
  type: sensor_msgs/msg/Image
  rate: 30
