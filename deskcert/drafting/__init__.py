"""Drafts a suite for an app by looking at it: `deskcert init --url`."""
