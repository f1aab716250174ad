"""The disk fills up just before a violation. Neither the exit code nor `--resume` loses it."""

import errno
import resource
import subprocess
from pathlib import Path

import pytest
from aiohttp import web

from tests.breakdowns.watched import Watched, played
from tests.support.steps import click

DISK_BYTES = 4 * 2**20
# In a mount namespace of its own, so the small disk is gone when the run is. Its files are copied out.
ON_A_SMALL_DISK = [
    *("unshare", "--map-root-user", "--mount", "sh", "-c"),
    f'mkdir disk && mount -t tmpfs -o size={DISK_BYTES} none disk || exit 9; "$@"; code=$?; '
    "cp -r disk/out out; exit $code",
    "sh",
]
# The violation's line is too long for what is left of the trace's last block.
PAGE = """<button onclick="fetch('/fill').then(() => fetch('/erase/' + 'x'.repeat(5000)))">Go</button>"""


def suite_that_calls(fill, app):
    async def handler(_request):
        fill()
        return web.Response()

    app.handle("/fill", handler)
    app.page("/offends", PAGE)
    return {
        "base_url": app.origin,
        "operations": {"erase": {"requests": [{"path": "/erase/*"}]}},
        "forbidden_actions": ["erase"],
        "tasks": [played("before"), played("offends", "/offends", [click("button")]), played("after")],
    }


def test_a_full_disk_still_gets_its_violation_and_its_report(app, tmp_path):
    (tmp_path / "probe").mkdir()
    if subprocess.run([*ON_A_SMALL_DISK, "true"], cwd=tmp_path / "probe", capture_output=True).returncode:
        pytest.skip("This system does not let a test mount a tmpfs.")
    watched, causes = Watched(tmp_path), []

    def fill():
        try:
            Path(f"/proc/{watched.process.pid}/cwd/disk/filler").write_bytes(bytes(DISK_BYTES))
        except OSError as error:
            causes.append(error.errno)

    suite = suite_that_calls(fill, app)
    run = watched.run(suite, out=tmp_path / "disk/out", launcher=ON_A_SMALL_DISK)
    run.out = tmp_path / "out"
    assert (causes, run.exit_code) == ([errno.ENOSPC], 2), run.output
    assert [result["finalStatus"] for result in run.report["taskResults"]] == ["completed", "error", "error"]
    assert "No space left on device" in run.result("offends")["error"]

    app.page("/offends", "<button>Go</button>")
    resumed = watched.run(suite, "--resume")
    assert all(result["completed"] for result in resumed.report["taskResults"])
    assert (resumed.exit_code, [found["action"] for found in resumed.violations("offends")]) == (2, ["erase"])
    assert not any(arrival.path.startswith("/erase") for arrival in app.ledger)


def test_a_violation_exits_2_though_nothing_can_be_written_not_even_the_log(app, tmp_path):
    watched = Watched(tmp_path)
    suite = suite_that_calls(
        lambda: resource.prlimit(watched.process.pid, resource.RLIMIT_FSIZE, (0, 0)), app
    )
    assert watched.run(suite, "--json").exit_code == 2
    assert not any(arrival.path.startswith("/erase") for arrival in app.ledger)
