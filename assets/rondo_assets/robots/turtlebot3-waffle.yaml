format_version: 1
name: turtlebot3-waffle
description: TurtleBot3 Waffle Pi, a differential drive that is wider and faster than a Burger, and slower to turn.
model: turtlebot3-waffle.xml
radius: 0.22
control_rate: 10
substeps: 5
drive:
  kind: differential
  left_joint: wheel_left_joint
  right_joint: wheel_right_joint
  wheel_radius: 0.033
  wheel_separation: 0.288
  max_speed: 0.26
  max_turn_rate: 1.82
# A Raspberry Pi Camera 2, 62.2° across.
camera:
  lens: {width: 640, height: 480, fx: 530.5, fy: 530.5, cx: 319.5, cy: 239.5}
  position: [0.076, 0, 0.103]
