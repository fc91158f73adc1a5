format_version: 1
name: turtlebot3
description: TurtleBot3 Burger, a differential drive.
model: turtlebot3.xml
radius: 0.105
control_rate: 10
substeps: 5
drive:
  kind: differential
  left_joint: wheel_left_joint
  right_joint: wheel_right_joint
  wheel_radius: 0.033
  wheel_separation: 0.160
  max_speed: 0.22
  max_turn_rate: 2.84
  # ROBOTIS's turtlebot3_node, its OpenCR firmware, and two XL430-W250 with the Velocity Limit that they come with.
  driver:
    twist_unit: 0.01
    speed_clamp: 0.2108009  # 61 rpm
    turn_rate_clamp: 2.635011
    wheel_separation: 0.160
    wheel_unit: 0.00079136904  # 0.229 rpm
    wheel_clamp: 337
    wheel_limit: 265  # 0.2097 m/s
# The LDS-01 is slower than the LDS-02, and sees less far.
lidar: {model: lds-01, position: [-0.032, 0, 0.182]}
# A Burger comes without one. This is a Raspberry Pi Camera 2, 62.2° across, at the front of the third plate.
camera:
  lens: {width: 640, height: 480, fx: 530.5, fy: 530.5, cx: 319.5, cy: 239.5}
  position: [0.04, 0, 0.125]
  pitch: 0.2
