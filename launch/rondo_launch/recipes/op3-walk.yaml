format_version: 2
description: An OP3 walks forwards, sideways and round at the twist that it is given, and stands still on zero.
base: walk
training:
  samples: 15000000
  phases:
    - after: 3000000
      rewards: {fall: 20, steps: 2, speed: 4.5}
    - after: 5000000
      push_factor: 1.5
      rewards: {fall: 30, speed: 6.5}
    # A fall takes over a second to come about.
    - after: 10000000
      discount: 0.99
      gae_lambda: 0.95
      rewards: {fall: 100}
