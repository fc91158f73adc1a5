"""How each kind of robot is checked, armed, commanded and brought to rest. Nothing here imports ROS."""
