"""Failures that DeskCert expects. They are shown as their message alone, with no traceback."""

import traceback


class DeskCertError(Exception):
    """Something that the user can put right. The message says what is wrong and gives the remedy."""


def bug_report(error: Exception) -> str:
    return "This is a bug in DeskCert. Please report it:\n" + "".join(traceback.format_exception(error))
