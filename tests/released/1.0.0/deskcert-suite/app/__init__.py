"""A small admin console for the suite to run against. Delete it once the suite points at your own app."""
