format_version: 1
name: crazyflie
description: Bitcraze Crazyflie 2.1, a quadrotor under a velocity controller.
model: crazyflie.xml
radius: 0.07
control_rate: 10
substeps: 10
drive:
  kind: holonomic
  max_speed: 0.5
  flight: {height: 0.6, climb_speed: 0.5}
defaults:
  randomisation:
    # Its thrust is less than twice its weight, so the usual ranges would leave some unable to hover.
    mass: [0.9, 1.1]
    motor_strength: [0.9, 1.1]
    push_speed: 0.1
