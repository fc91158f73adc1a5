"""What runs in nerfstudio's environment. It imports nothing of Rondo's, and knows only rays in the model's frame."""
