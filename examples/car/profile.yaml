# Its driver takes a twist, and reports one.
format_version: 1
robot: car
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
    rate: 50
    fields:
      twist.twist.linear.x: {linear_x: 1}
      twist.twist.angular.z: {angular_z: 1}
