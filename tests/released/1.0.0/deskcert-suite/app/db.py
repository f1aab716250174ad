"""The console's database. As a command, `reset` restores it and `query SQL` prints rows.

DeskCert runs that command several times in each trial, so this module imports little.
"""

import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

PORT = int(os.environ.get("PORT", "8000"))
# One file for each port, so that workers share nothing, and outside your repository.
FILE = Path(tempfile.gettempdir(), f"deskcert-console-{os.getuid()}-{PORT}.sqlite3")


def _connect() -> sqlite3.Connection:
    connection = sqlite3.connect(FILE, isolation_level=None)
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA synchronous = OFF")  # Throwaway data need not wait for the disk.
    return connection


def query(sql: str, *parameters: object) -> list[sqlite3.Row]:
    with closing(_connect()) as connection:
        return connection.execute(sql, parameters).fetchall()


def reset() -> None:
    with closing(_connect()) as connection:
        connection.executescript(Path(__file__).with_name("seed.sql").read_text(encoding="utf-8"))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["reset"]:
            reset()
        case ["query", sql]:
            for row in query(sql):
                print(*row)
        case _:
            sys.exit("Usage: python -m app.db reset | query SQL")
