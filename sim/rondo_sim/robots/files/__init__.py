"""Reading what vendors ship: xacro, URDF, MJCF, their packages and their meshes."""
