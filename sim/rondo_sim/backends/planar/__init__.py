"""The `planar` backend: a MuJoCo model's wheeled robots, balls and boxes as rigid bodies in the plane."""
