"""Finds sensitive values, and hides them in texts and pictures."""
