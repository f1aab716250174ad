"""A scorecard, rendered for people and for CI systems."""
