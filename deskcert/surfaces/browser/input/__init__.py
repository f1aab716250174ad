"""Turns an action into input, which is judged before it is sent."""
