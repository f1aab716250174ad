"""Runs DeskCert, and ends its output with its own peak memory in MB, without the browsers'."""

import atexit
import re
from pathlib import Path

from deskcert.cli.main import main


@atexit.register
def print_peak():
    print(int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024)


main()
