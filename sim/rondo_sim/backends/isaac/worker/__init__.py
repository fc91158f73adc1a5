"""What steps Isaac Lab. It imports nothing else of Rondo's, so that it also runs where Rondo cannot."""


class Refusal(Exception):
    """The scene has something that Isaac Lab would simulate otherwise. The text follows "the isaac backend"."""
