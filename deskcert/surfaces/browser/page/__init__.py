"""Reads a page: its elements, what it shows, and whether it has come to rest."""
