"""The container Action: what GitHub gives a step, and how a scorecard is published there."""
