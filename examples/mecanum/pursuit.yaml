format_version: 2
description: Three mecanum robots catch a faster Burger.
robot:
  name: mecanum.yaml
bodies:
  red: [turtlebot3]
game:
  capture_radius: 0.33
training:
  priors: {approach: true}
  samples: 2000000
