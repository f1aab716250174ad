#!/bin/bash
# bash, because Debian's sh drops variables with a hyphen in their name, such as INPUT_BASE-URL.
# -I keeps files in the workspace from standing in for Python's modules.
exec /opt/deskcert/bin/python -I -u -m deskcert.cli.image_entrypoint "$@"
