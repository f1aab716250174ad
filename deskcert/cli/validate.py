"""`deskcert validate`. It is also the pre-commit hook, so it imports no browser and no server."""

from pathlib import Path

import click

from deskcert.policy.secret_detection import public
from deskcert.suite.files import configs_in
from deskcert.suite.validate import validate_paths


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
def validate(paths: tuple[Path, ...]) -> int:
    """Check suite folders, config files and task files.

    A task file is checked against the suite above it. With no path, the suite is the current folder if that
    is one, else deskcert-suite. No environment variable needs to be set. Exits 0 or 1.
    """
    paths = paths or (Path() if configs_in(Path()) else Path("deskcert-suite"),)
    problems = validate_paths(paths)
    for warning in problems.warnings:
        click.echo(f"warning: {public(warning)}", err=True)
    if errors := problems.errors:
        click.echo(public("\n".join(errors)), err=True)
        click.echo(f"{len(errors)} {'problem' if len(errors) == 1 else 'problems'} found.", err=True)
        return 1
    click.echo(f"{paths[0]} is valid." if len(paths) == 1 else f"All {len(paths)} paths are valid.")
    return 0
