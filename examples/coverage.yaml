format_version: 2
description: Three Burgers sweep a floor with obstacles.
game:
  name: coverage.py:Coverage
teams: [3, 0]
training:
  samples: 5000000
  # A cell that is left behind costs time much later, so it looks further ahead than is usual.
  discount: 0.99
  gae_lambda: 0.95
  steps: 32
  minibatches: 8
  kl: 0.03
  student_share: 0.4
