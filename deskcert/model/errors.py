"""Failures that DeskCert expects. They are shown as their message alone, with no traceback."""


class DeskCertError(Exception):
    """Something that the user can put right. The message says what is wrong and gives the remedy."""
