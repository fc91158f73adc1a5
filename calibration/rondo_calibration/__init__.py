"""From the real world to the simulator: cameras, colour and rooms."""
