"""From photos to a room: poses, the arena's frame, a NeRF, its bake, and a check of both."""
