"""Lends the browser to an agent that drives it over CDP, and turns what it does into steps."""
