"""Prints what pip needs to build and run DeskCert with the named extras, without needing its source."""

import sys
import tomllib
from pathlib import Path

settings = tomllib.loads(Path("pyproject.toml").read_text())
project = settings["project"]
extras = [needed for extra in sys.argv[1].split() for needed in project["optional-dependencies"][extra]]
print(*settings["build-system"]["requires"], *project["dependencies"], *extras, sep="\n")
