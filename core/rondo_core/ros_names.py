"""The names in a hardware profile: of topics, of types, and of a message's fields."""

import re
from typing import Annotated

from pydantic import AfterValidator


def matching(pattern: str, expected: str) -> AfterValidator:
    """Refuse a string that is not of a form, and describe the form in words."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"'{text}' should be {expected}")
        return text

    return AfterValidator(check)


_TOKEN = r"([A-Za-z_]|\{name\})(\w|\{name\})*"
TopicName = Annotated[str, matching(rf"/?{_TOKEN}(/{_TOKEN})*", "a ROS topic, such as cmd_vel or /{name}/odom")]
MessageType = Annotated[str, matching(r"\w+/msg/\w+", "a message type, such as geometry_msgs/msg/Twist")]
ServiceType = Annotated[str, matching(r"\w+/srv/\w+", "a service type, such as std_srvs/srv/Empty")]
FieldPath = Annotated[
    str, matching(r"(\w+(\[\d+\])?\.)*\w+(\[\w+\])?", "a message's field, such as linear.x, position[knee] or data[0]")
]


def resolve(pattern: str, name: str) -> str:
    """A topic or a service of the robot of that name."""
    resolved = pattern.replace("{name}", name)
    return resolved if resolved.startswith("/") else f"/{name}/{resolved}"
