"""One file a kind of agent."""
