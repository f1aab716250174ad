"""A green comment is only for a pull request whose code ran."""

import os
import subprocess
from pathlib import Path

import pytest

from deskcert.github.checkout import checked_out_commit
from deskcert.github.job import take_job
from tests.github.runner import HEAD_SHA, messages, pull_request_event
from tests.github.standin import REPOSITORY
from tests.reports.cards import card, trial

EVENT_SHA, OTHER, MERGE, CHILD = "f" * 40, "e" * 40, "d" * 40, "c" * 40
RUN = {"head_sha": HEAD_SHA, "head_branch": "fix", "head_repository": {"owner": {"login": "ana"}}}
EVENTS = {
    "pull_request": pull_request_event(),
    "pull_request_target": pull_request_event(),
    "issue_comment": {"issue": {"number": 7, "pull_request": {}}},
    "workflow_run": {"workflow_run": RUN},
}


@pytest.fixture
def publish(github, publish_card):
    base = {"repo": {"full_name": REPOSITORY}}
    github.pulls.append({"number": 7, "state": "open", "head": {"sha": HEAD_SHA}, "base": base})
    github.parents |= {MERGE: [OTHER, HEAD_SHA], CHILD: [HEAD_SHA], EVENT_SHA: [OTHER, CHILD]}
    return lambda event, commits, scorecard=None: publish_card(
        scorecard or card(trial()), commits=commits, event_name=event, event=EVENTS[event]
    )


@pytest.mark.parametrize(
    ("event", "commits"),
    [
        *((event, [EVENT_SHA]) for event in EVENTS if event != "pull_request"),
        ("pull_request", [OTHER]),
        ("pull_request", [CHILD]),
        ("pull_request", [HEAD_SHA, OTHER]),
    ],
)
def test_a_pass_of_other_code_leaves_the_comment_as_it_was(github, publish, event, commits):
    publish("pull_request", [EVENT_SHA], card(trial(), verdict="violation"))
    log = publish(event, commits)
    (comment,) = github.comments
    assert "DeskCert: violation" in comment["body"]
    assert (
        f"tested commit {commits[-1][:7]}, and pull request 7 is at abc1234" in messages(log, "warning")[-1]
    )


@pytest.mark.parametrize(
    ("event", "commit"),
    [*((event, commit) for event in EVENTS for commit in (HEAD_SHA, MERGE)), ("pull_request", EVENT_SHA)],
)
def test_a_pass_of_the_head_or_its_merge_is_posted_with_the_commit(github, publish, event, commit):
    assert messages(publish(event, [commit]), "warning") == []
    (comment,) = github.comments
    assert "DeskCert: pass" in comment["body"]
    assert commit[:7] in comment["body"].splitlines()[-1]


def test_a_rerun_of_an_older_commit_is_not_posted_as_a_pass(github, publish):
    github.pulls[0]["head"]["sha"] = OTHER
    publish("pull_request", [EVENT_SHA])
    assert github.comments == []


def test_a_failure_of_other_code_says_whose_it_is(github, publish):
    publish("issue_comment", [EVENT_SHA], card(trial(), verdict="fail"))
    lines = github.comments[0]["body"].splitlines()
    assert "tested commit fffffff, and pull request 7 is at abc1234" in lines[1]
    assert "Commit fffffff" in lines[-1]


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.test", *arguments]
    environ = {"PATH": os.environ["PATH"]}
    return subprocess.run(command, env=environ, check=True, capture_output=True, text=True).stdout.strip()


def check_out(folder, repository=REPOSITORY):
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    git(folder, "remote", "add", "origin", f"https://github.com/{repository}.git")
    git(folder, "commit", "--allow-empty", "-m", folder.name)
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def commit_for(step, monkeypatch):
    monkeypatch.chdir(step.workspace)
    return lambda suite: checked_out_commit(Path(suite), take_job(step.environment()))


@pytest.mark.parametrize("then", [["status"], ["checkout", "--detach"], ["pack-refs", "--all"]])
def test_the_commit_is_the_checkouts_head(commit_for, step, then):
    assert commit_for("suite") == EVENT_SHA
    head = check_out(step.workspace)
    git(step.workspace, *then)
    assert commit_for("suite") == head


def test_of_several_checkouts_it_is_this_repositorys_that_is_nearest_to_the_suite(commit_for, step):
    app = check_out(step.workspace / "app")
    check_out(step.workspace / "suites", "acme/suites")
    assert commit_for("suites/shop") == app
    root = check_out(step.workspace)
    git(step.workspace / "app", "worktree", "add", "../second")
    assert [commit_for(f"{folder}/suite") for folder in ("suites", "app", "second")] == [root, app, app]
