"""Tests a suite against its app."""
