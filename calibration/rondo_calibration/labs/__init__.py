"""Synthetic labs: cluttered rooms, modelled in MuJoCo, to photograph and to play in."""

from rondo_calibration.labs.plans import PLANS

LABS = {name: plan.description for name, plan in PLANS.items()}
