"""Walks an app without changing it, and tries its controls."""
