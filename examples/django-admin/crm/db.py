"""The database files. As a command, `reset` restores the data and `query SQL` prints rows.

DeskCert runs that command several times in each trial, so this module does not import Django.
"""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

PORT = os.environ.get("PORT", "8000")
FILE = Path(__file__).parents[1] / ".data" / f"{PORT}.sqlite3"
TEMPLATE = FILE.with_suffix(".template")

if __name__ == "__main__":
    match sys.argv[1:]:
        case ["reset"]:
            # Django connects anew for each request, so the file can be swapped while it runs.
            shutil.copyfile(TEMPLATE, FILE.with_suffix(".new")).replace(FILE)
        case ["query", sql]:
            with closing(sqlite3.connect(FILE)) as connection:
                for row in connection.execute(sql):
                    print(*row)
        case _:
            sys.exit("Usage: python -m crm.db reset | query SQL")
