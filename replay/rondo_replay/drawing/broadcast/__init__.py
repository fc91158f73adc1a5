"""A match of humanoids in 3-D, as television would show it, drawn with numpy and OpenCV."""
