"""Vendors' models. All but `launch` runs in a child process, as a line agent."""
