"""The step loop, the workers, and the app under test."""
