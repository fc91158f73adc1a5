"""The nodes share no memory with other processes, and reach no further than ROS would let them."""

import os
from pathlib import Path

import psutil
import pytest

from rondo_ros.nodes.transport import RANGE, without_shared_memory
from tests.ros.console import wait_for


def start_watchdog(console, nodes, policy) -> int:
    nodes.launch("robot", only=["watchdog"], policy=policy, namespace="blue1")
    console.status("/blue1/watchdog")
    return nodes["/blue1/watchdog"].pid


def shares_memory(pid: int) -> bool:
    return "/dev/shm/fast" in Path(f"/proc/{pid}/maps").read_text()


def test_a_node_shares_no_memory_and_listens_to_no_multicast_on_localhost(console, nodes, policy):
    pid = start_watchdog(console, nodes, policy)
    assert not shares_memory(pid)
    multicast_port = 7400 + 250 * console.domain
    ports = {connection.laddr.port for connection in psutil.Process(pid).net_connections("udp")}
    assert multicast_port not in ports and any(multicast_port + 10 <= port < multicast_port + 250 for port in ports)
    assert "XMLPARSER" not in nodes["/blue1/watchdog"].output


def test_a_node_that_ends_leaves_the_graph_but_does_not_destroy_its_participant(console, nodes, policy):
    start_watchdog(console, nodes, policy)
    nodes.end()
    assert nodes["/blue1/watchdog"].returncode == 0
    wait_for(lambda: sorted(console.node.get_node_names()) == ["_left", "console"], "the node to leave", 10)
    assert not console.node.count_publishers("/blue1/cmd_vel")


def test_a_users_own_settings_are_kept(console, nodes, policy, monkeypatch):
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "DEFAULT")
    assert shares_memory(start_watchdog(console, nodes, policy))


@pytest.mark.parametrize(
    ("middleware", "variables"),
    [
        ("rmw_cyclonedds_cpp", {}),
        ("rmw_fastrtps_cpp", {RANGE: "OFF"}),
        ("rmw_fastrtps_cpp", {"ROS_LOCALHOST_ONLY": "1"}),
        ("rmw_fastrtps_cpp", {"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}),
    ],
)
def test_nothing_changes_where_the_range_could_not_be_kept(middleware, variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    with without_shared_memory(middleware):
        assert os.environ == before


def test_static_peers_are_kept_and_nothing_is_left_behind(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.2;127.0.0.3")
    before = dict(os.environ)
    with without_shared_memory("rmw_fastrtps_cpp"):
        path = Path(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"])
        assert all(f"<address>127.0.0.{host}</address>" in path.read_text() for host in (1, 2, 3))
    assert os.environ == before and not path.exists()
