format_version: 2
description: An OP3 gets up from its front, its back or its side.
base: getup
rewards:
  height: 6
  stand: 4
  feet: 4
  side: 20
training:
  samples: 6500000
  harness: 0.5
  arched_starts: 0.3
