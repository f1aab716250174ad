"""Reading shell input, to find every command in it."""
