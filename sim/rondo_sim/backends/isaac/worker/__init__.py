"""What runs in Isaac Lab's environment. It imports nothing else of Rondo's."""


class Refusal(Exception):
    """The scene has something that Isaac Lab would simulate otherwise. The text follows "the isaac backend"."""
