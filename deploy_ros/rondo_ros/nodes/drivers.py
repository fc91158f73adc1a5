"""How a node reaches the driver of each kind of robot."""

from rondo_ros.nodes.motors import Motors
from rondo_ros.nodes.rotors import Rotors
from rondo_ros.nodes.servos import Servos

DRIVERS: dict[str, type[Motors]] = {"wheels": Motors, "legs": Servos, "rotors": Rotors}
