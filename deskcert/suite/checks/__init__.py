"""What a JSON Schema cannot check of a suite."""
