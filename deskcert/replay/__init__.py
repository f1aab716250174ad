"""Plays a recorded run again, without its agent."""
