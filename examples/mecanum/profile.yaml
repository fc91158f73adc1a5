# Its driver takes a Twist, and reports each wheel in rad/s: (linear_x ± linear_y) / wheel_radius.
format_version: 1
robot: mecanum
command:
  topic: cmd_vel
  type: geometry_msgs/msg/Twist
  fields:
    linear.x: {linear_x: 1}
    linear.y: {linear_y: 1}
readings:
  odometry:
    topic: joint_states
    type: sensor_msgs/msg/JointState
    rate: 50
    fields:
      velocity[front_left]: {linear_x: 33.333, linear_y: -33.333}
      velocity[front_right]: {linear_x: 33.333, linear_y: 33.333}
      velocity[rear_left]: {linear_x: 33.333, linear_y: 33.333}
      velocity[rear_right]: {linear_x: 33.333, linear_y: -33.333}
