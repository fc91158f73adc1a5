# A Crazyflie under Crazyswarm2 1.0.4 or later, with its cpp or cflib backend. In its crazyflies.yaml, name each drone
# as the roster does, and set stabilizer.controller to 1: the default, Mellinger, does not follow velocities.
format_version: 1
robot: crazyflie
# The rate of yaw is left at zero.
command:
  topic: cmd_velocity_world
  type: crazyflie_interfaces/msg/VelocityWorld
  fields:
    vel.x: {x: 1}
    vel.y: {y: 1}
    vel.z: {z: 1}
# The drone's own estimate. Crazyswarm2's default of 10 Hz would leave a teammate's a whole control period old.
pose:
  topic: pose
  type: geometry_msgs/msg/PoseStamped
  rate: 20
flight:
  arm:
    service: arm
    type: crazyflie_interfaces/srv/Arm
    request: {arm: true}
  land:
    service: land
    type: crazyflie_interfaces/srv/Land
    request: {height: 0.03}
    duration: duration
  release:
    service: notify_setpoints_stop
    type: crazyflie_interfaces/srv/NotifySetpointsStop
# The server's other setpoints, with which a gamepad or a script flies the drone.
overrides:
  - {topic: cmd_vel_legacy, type: geometry_msgs/msg/Twist}
  - {topic: cmd_hover, type: crazyflie_interfaces/msg/Hover}
  - {topic: cmd_position, type: crazyflie_interfaces/msg/Position}
  - {topic: cmd_full_state, type: crazyflie_interfaces/msg/FullState}
  - {topic: /all/cmd_full_state, type: crazyflie_interfaces/msg/FullState}
