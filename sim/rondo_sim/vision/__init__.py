"""What robots see: baked rooms, and one batched renderer that draws the game over them."""
