"""Redaction, and the only code that writes traces and screenshots."""
