"""Frozen types that the other packages exchange."""
