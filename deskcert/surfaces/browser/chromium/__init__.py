"""The browser's process, its tabs and their CDP sessions."""
