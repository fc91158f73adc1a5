# crazyflie.yaml in ROS's standard types, for the simulator node where Crazyswarm2 is not installed.
# No real drone's driver speaks these.
format_version: 1
robot: crazyflie
command:
  topic: cmd_velocity_world
  type: geometry_msgs/msg/TwistStamped
  fields:
    twist.linear.x: {x: 1}
    twist.linear.y: {y: 1}
    twist.linear.z: {z: 1}
pose:
  topic: pose
  type: geometry_msgs/msg/PoseStamped
  rate: 20
flight:
  arm: {service: arm, type: std_srvs/srv/SetBool, request: {data: true}}
  land: {service: land, type: std_srvs/srv/Empty}
  release: {service: notify_setpoints_stop, type: std_srvs/srv/Empty}
