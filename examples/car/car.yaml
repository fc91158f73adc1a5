format_version: 1
name: car
description: A model car with Ackermann steering.
model: car.xml
radius: 0.11
substeps: 10
drive: {kind: car, max_speed: 0.35, max_turn_rate: 1.75, turn_radius: 0.2}
