format_version: 1
robot: turtlebot3
ranges:                          # what training draws from: [low, high], or one number
  command_delay: [0.185, 0.215]
  wheel_radius: [0.0359, 0.0381]
estimates:                       # this and the rest are for the record
  command_delay: {value: 0.2, interval: [0.198, 0.202], assumes: []}
undetermined:
  ball_rolling: the logs hold 0 stretches of 1.9 s in which a ball rolls freely, and the fit needs 6
