"""Chromium behind a guarding proxy."""
