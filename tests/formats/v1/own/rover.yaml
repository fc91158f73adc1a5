format_version: 1
name: rover
model: rover.urdf
radius: 0.13
drive: {kind: differential, left_joint: left, right_joint: right, wheel_radius: 0.05, wheel_separation: 0.2,
        max_speed: 0.3, max_turn_rate: 2}
