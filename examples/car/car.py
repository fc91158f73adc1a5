"""A kind of robot that Rondo does not have: a car with Ackermann steering."""

import torch

from rondo_launch import Vehicle

WHEELBASE, TRACK, WHEEL_RADIUS = 0.12, 0.10, 0.03


class Car(Vehicle):
    def controls(self, twists):
        speed, turn_rate = twists.unbind(-1)
        curvature = turn_rate * speed / (speed.square() + 1e-6)
        return {
            "motor": speed / WHEEL_RADIUS,
            "steer_left": torch.atan2(WHEELBASE * curvature, 1 - TRACK / 2 * curvature),
            "steer_right": torch.atan2(WHEELBASE * curvature, 1 + TRACK / 2 * curvature),
        }

    def odometry(self):
        """From the rear axle's speed and the steering angle, so it is wrong when the tyres slip."""
        speed = WHEEL_RADIUS * (self.joint("rear_left")[1] + self.joint("rear_right")[1]) / 2
        steering = (self.joint("steer_left")[0] + self.joint("steer_right")[0]) / 2
        return torch.stack([speed, speed * steering.tan() / WHEELBASE], -1)
