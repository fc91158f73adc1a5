"""A robot's spec, and the kinematics of each kind of drive, on torch tensors or numpy arrays."""
