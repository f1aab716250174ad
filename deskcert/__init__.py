"""DeskCert's public Python API: what the author of an agent adapter needs. All else is private."""

from deskcert.model.adapter import AgentAction, AgentAdapter, AgentObservation

__version__ = "1.0.0"
__all__ = ["AgentAction", "AgentAdapter", "AgentObservation"]
