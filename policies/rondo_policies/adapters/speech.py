"""Learned messages between teammates.

A message is the direction of the speaker's focus in its own frame, and then words: a small network's reading of its
own features. The direction lets a listener turn what it hears into its own axes.

In training the radio carries the features themselves, and the words are made on the listener's side by the same
network. The listener's gradient then says what is worth saying, and no minibatch has to hold both robots.
"""

from torch import Tensor

from rondo_core.readings import MESSAGES
from rondo_policies.adapters.features import SPEAKERS, member_features
from rondo_policies.common.columns import columns, rows
from rondo_policies.common.vectors import axes, bearing

WORDS, DRAFTS = "words", "drafts"
"""Among a robot's features, `[robot, row, ...]`: what each speaker said, or else the features that it spoke from."""
AXIS = 2
SPEAKERS_AXIS = slice(-1 - AXIS, -1)
"""Where a speaker's features hold the direction of its focus."""
LOUDEST = 10.0


def listen(readings: dict[str, Tensor], focus: Tensor) -> dict[str, Tensor]:
    """The features of the speakers, in the axes of the listener's focus, and their words."""
    heard, turn = readings[MESSAGES], axes(bearing(focus))
    offset, heading, said, present = heard.split([2, 2, heard.shape[-1] - 5, 1], -1)
    said = said.clamp(-LOUDEST, LOUDEST) * present
    axis = (axes(heading) * said[..., None, :AXIS]).sum(-1)
    speakers = member_features(columns(offset @ turn), [columns(axis @ turn)], columns(present))
    return {SPEAKERS: rows(speakers), WORDS: said[..., AXIS:]}
