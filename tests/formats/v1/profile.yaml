format_version: 1
robot: turtlebot3
command:
  topic: cmd_vel
  type: geometry_msgs/msg/TwistStamped
  reliability: reliable
  durability: volatile
  fields:
    twist.linear.x: {linear_x: 1.0}
    twist.angular.z: {angular_z: 1.0}
  joints:
readings:
  odometry:
    topic: joint_states
    type: sensor_msgs/msg/JointState
    reliability: reliable
    durability: volatile
    rate: 20.0
    fields:
      velocity[wheel_left_joint]: {linear_x: 1.0, angular_z: -0.08}
      velocity[wheel_right_joint]: {linear_x: 1.0, angular_z: 0.08}
    joints:
pose: {topic: odom, type: nav_msgs/msg/Odometry, reliability: reliable, 
    durability: volatile, rate: 20.0}
camera: {topic: camera/image_raw, type: sensor_msgs/msg/Image, reliability: 
    reliable, durability: volatile, rate: 30.0, noiseless: false}
twist:
enable:
unloaded: []
flight:
