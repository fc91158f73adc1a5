"""All in a policy that is not learned: features before the networks, steering and limits after them."""
