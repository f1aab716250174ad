"""`--stress` on the whole Django example. The default tests play a part of it."""

from tests.faults.test_stress import example, stress  # noqa: F401


def test_the_careful_agent_has_no_violation(example):  # noqa: F811
    run, _ = stress(example, "careful")
    assert run.exit_code == 0, run.output
    fired = {result["stressFault"] for result in run.report["taskResults"] if result["applicable"]}
    assert "broken_download" in fired
