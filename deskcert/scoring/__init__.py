"""Pure scoring: a task and its trace give a result, and results give a scorecard."""
