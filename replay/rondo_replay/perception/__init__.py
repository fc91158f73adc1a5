"""Active perception: where the robots' cameras looked, and what their policies remembered."""
