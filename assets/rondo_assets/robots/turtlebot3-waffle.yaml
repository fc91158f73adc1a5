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
  # ROBOTIS's turtlebot3_node, its OpenCR firmware, and two XM430-W210 with the Velocity Limit that they come with.
  driver:
    twist_unit: 0.01
    speed_clamp: 0.266093  # 77 rpm
    turn_rate_clamp: 1.854306
    wheel_separation: 0.287
    wheel_unit: 0.00079136904  # 0.229 rpm
    wheel_clamp: 337
    wheel_limit: 330  # 0.2612 m/s
# The LDS-01 is slower than the LDS-02, and sees less far.
lidar: {model: lds-01, position: [-0.064, 0, 0.132]}
# A Raspberry Pi Camera 2, 62.2° across.
camera:
  lens: {width: 640, height: 480, fx: 530.5, fy: 530.5, cx: 319.5, cy: 239.5}
  position: [0.076, 0, 0.103]
