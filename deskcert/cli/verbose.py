"""`--verbose`: DeskCert's own debug lines. A library's stay off, since nothing redacts them.

A line holds either no value of the suite, the page or the agent, or only what has been through the redactor.
"""

import logging
import platform
import sys

from deskcert import __version__
from deskcert.reports.escaping import plain

_LONGEST_LINE = 10_000


class _PlainFormatter(logging.Formatter):
    """Makes each record one line, in which a page's text is only text to a terminal or a CI runner."""

    def format(self, record: logging.LogRecord) -> str:
        return plain(super().format(record), _LONGEST_LINE)


def show_debug_lines() -> None:
    log = logging.getLogger("deskcert")
    if log.handlers:
        return
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_PlainFormatter("%(asctime)s.%(msecs)03d debug: %(message)s", "%H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    log.debug("DeskCert %s, Python %s, %s", __version__, platform.python_version(), platform.platform())
