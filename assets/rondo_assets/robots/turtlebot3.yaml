format_version: 1
name: turtlebot3
description: TurtleBot3 Burger, a differential drive.
mjcf: turtlebot3.xml
radius: 0.105
control_rate: 10
substeps: 5
drive:
  left_joint: wheel_left_joint
  right_joint: wheel_right_joint
  wheel_radius: 0.033
  wheel_separation: 0.160
  max_speed: 0.22
  max_turn_rate: 2.84
