"""Reading back what replay wrote."""

from html.parser import HTMLParser

import av
import numpy as np

from rondo_replay.match.match import load_match
from rondo_replay.report.report import write_report


class Page(HTMLParser):
    def __init__(self, log):
        super().__init__()
        self.elements, self.texts = [], []
        write_report(load_match([log]), path := log.with_suffix(".html"))
        self.size = path.stat().st_size
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts += [text.strip()] if text.strip() else []

    def find(self, tag, kind=None):
        return [each for name, each in self.elements if name == tag and each.get("class") == kind]


def points(path):
    return np.array(path["d"].replace("M", " ").replace("L", " ").split(), float).reshape(-1, 2)


def decode(path):
    with av.open(str(path)) as file:
        return [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
