"""Keeps a node off Fast DDS's shared memory, whose locks a killed process can leave in disorder.

Processes that talk through shared memory wait for each other's locks, for up to 2 s at a time and inside `publish`.
UDP on loopback shares nothing, and other programs use it for a node that offers nothing else.
"""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
USERS_VARIABLES = (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_ENVIRONMENT_FILE", "ROS_DISCOVERY_SERVER")
USERS_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")

# The buffer has room for a few of a camera's pictures, as far as the kernel's net.core.rmem_max allows.
PROFILE = """<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
      <non_blocking_send>true</non_blocking_send>
      {peers_range}
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="rondo" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>udp</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      {discovery}
    </rtps>
  </participant>
</profiles>
"""
# What rmw_fastrtps makes of the range LOCALHOST, to which it always adds shared memory: no multicast, and named peers.
LOCAL_PEERS_RANGE = "<maxInitialPeersRange>32</maxInitialPeersRange>"
LOCAL_DISCOVERY = """<builtin>
        <metatrafficUnicastLocatorList><locator/></metatrafficUnicastLocatorList>
        <initialPeersList>{peers}</initialPeersList>
        {announcements}
      </builtin>"""
# A node that starts can miss the one reply of each that runs, and then waits for its next announcement: 3 s by default.
# That is left so on a network, where announcements take a radio's time.
FREQUENT_ANNOUNCEMENTS = """<discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement>
        </discovery_config>"""
PEER = "<locator><udpv4><address>{}</address></udpv4></locator>"


@contextmanager
def without_shared_memory(middleware: str) -> Iterator[None]:
    """Start ROS and the first node within this. Another `middleware`, or DDS settings of the user's, are left alone."""
    before = dict(os.environ)
    with ExitStack() as stack:
        if middleware.startswith("rmw_fastrtps") and not _configured_by_user():
            with suppress(OSError):  # A full disk, or a static peer that ROS will report as unknown.
                profile, variables = _profile()
                file = stack.enter_context(tempfile.NamedTemporaryFile("wb", buffering=0, suffix=".xml"))
                if file.write(profile) == len(profile):
                    os.environ.update(variables | dict.fromkeys(PROFILE_VARIABLES, file.name))
        try:
            yield
        finally:
            for name in (RANGE, "ROS_STATIC_PEERS", *PROFILE_VARIABLES):
                os.environ.pop(name, None)
            os.environ.update(before)


def _configured_by_user() -> bool:
    return (
        any(map(os.environ.get, USERS_VARIABLES))
        or any(map(os.path.exists, USERS_FILES))
        or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
        or os.environ.get(RANGE, "") not in ("", "LOCALHOST", "SUBNET", "SYSTEM_DEFAULT")
    )


def _profile() -> tuple[bytes, dict[str, str]]:
    """Fast DDS's XML, and the variables that go with it."""
    if os.environ.get(RANGE) != "LOCALHOST" or os.environ.get("ROS_DISTRO") == "humble":  # Which has no ranges.
        return PROFILE.format(peers_range="", discovery="").encode(), {}
    hosts = list(filter(None, os.environ.get("ROS_STATIC_PEERS", "").split(";")))
    peers = "".join(PEER.format(address) for address in (*map(socket.gethostbyname, hosts), "127.0.0.1"))
    discovery = LOCAL_DISCOVERY.format(peers=peers, announcements="" if hosts else FREQUENT_ANNOUNCEMENTS)
    profile = PROFILE.format(peers_range=LOCAL_PEERS_RANGE, discovery=discovery)
    return profile.encode(), {RANGE: "SYSTEM_DEFAULT", "ROS_STATIC_PEERS": ""}
