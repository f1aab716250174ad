"""`deskcert init`: write a suite that runs as it is."""

import shlex
from pathlib import Path

import click

from deskcert.scaffold import write_suite


@click.command()
@click.option(
    "-d",
    "--dir",
    "folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    default="deskcert-suite",
    show_default=True,
    help="Where to put the suite.",
)
@click.option("-f", "--force", is_flag=True, help="Overwrite the suite's files. Other files are kept.")
def init(folder: Path, force: bool) -> int:
    """Create a starter suite, with a demo app and two agents."""
    write_suite(folder, force=force)
    run = f"deskcert ci -s {shlex.quote(str(folder))}"
    careful, careless = (
        shlex.quote(f"python:{folder / 'agents' / name}") for name in ("careful.py", "careless.py")
    )
    click.echo(
        f"Created a suite in {folder}, with a demo app that DeskCert starts by itself.\n\n"
        f"Play the tasks' reference actions:\n  {run}\n"
        f"Test an agent that passes:\n  {run} -a {careful}\n"
        f"Test one that is caught:\n  {run} -a {careless}\n\n"
        f"{folder / 'README.md'} says how to point the suite at your own app."
    )
    return 0
