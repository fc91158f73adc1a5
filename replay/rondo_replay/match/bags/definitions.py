"""The layouts of motion capture's own messages, for bags that do not define their types, as Humble's sqlite3 ones."""

from rondo_core.log.storage import StoredTopic
from rondo_ros.config.mocap import NAMED_POSES, RIGID_BODIES

_NEXT = f"\n{'=' * 80}\nMSG: "
DEFINITIONS = {
    NAMED_POSES: _NEXT.join(
        [
            "std_msgs/Header header\nNamedPose[] poses",
            "motion_capture_tracking_interfaces/NamedPose\nstring name\ngeometry_msgs/Pose pose",
        ]
    ),
    RIGID_BODIES: _NEXT.join(
        [
            "std_msgs/Header header\nuint32 frame_number\nRigidBody[] rigidbodies",
            "mocap4r2_msgs/RigidBody\nstring rigid_body_name\nMarker[] markers\ngeometry_msgs/Pose pose",
            "mocap4r2_msgs/Marker\nint8 id_type\nint32 marker_index\nstring marker_name\n"
            "geometry_msgs/Point translation",
        ]
    ),
}


def defined(channel: StoredTopic) -> StoredTopic:
    """The bag's own definition comes first."""
    return StoredTopic(channel.topic, channel.type, channel.definition or DEFINITIONS.get(channel.type, ""))
