import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from deskcert.github import transport
from deskcert.github.inputs import read_inputs
from deskcert.github.job import take_job
from deskcert.github.publish import publish
from deskcert.github.step_files import StepFiles
from deskcert.reports.files import write_reports
from tests.github.runner import Step
from tests.github.standin import GitHub
from tests.reports.cards import mixed_card


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def step(tmp_path, github):
    return Step(tmp_path, github)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that retries would have slept."""
    slept = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=slept.append, time=time.time))
    return slept


@pytest.fixture
def publish_card(step, waits, monkeypatch, capsys):
    """Publishes a scorecard in this process, and returns the step's log."""
    monkeypatch.chdir(step.workspace)

    def run(card=None, inputs=None, env=None, commits=None, **event):
        card = card or mixed_card()
        environ = step.environment(inputs, **event) | (env or {})
        job = take_job(environ)
        given, problems = read_inputs(environ)
        assert not problems
        write_reports(card, Path(given.out))
        publish(card, Path(given.out), commits or [job.sha], given, job, StepFiles(environ))
        return capsys.readouterr().out

    return run
