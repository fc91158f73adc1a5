# TurtleBot3 Burger that is read as Nav2 reads it, from `odom` and `scan` alone. turtlebot3.yaml explains the rest.
format_version: 1
robot: turtlebot3
command:
  topic: cmd_vel
  type: geometry_msgs/msg/TwistStamped
  fields:
    twist.linear.x: {linear_x: 1}
    twist.angular.z: {angular_z: 1}
readings:
  odometry:
    topic: odom
    type: nav_msgs/msg/Odometry
    rate: 20
    fields:
      twist.twist.linear.x: {linear_x: 1}
      twist.twist.angular.z: {angular_z: 1}
scan: {topic: scan, rate: 5, mount: [-0.032, 0, 0], range_min: 0.12, stamp: last, reversed: true}
pose:
  topic: odom
  type: nav_msgs/msg/Odometry
  rate: 20
