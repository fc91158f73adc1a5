"""From a robot's MJCF or URDF, as a lab has it, to a model that Rondo can drive."""
