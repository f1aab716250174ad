"""Hides the session that a saved browser state holds."""

import json
from contextlib import suppress
from pathlib import Path

from deskcert.evidence.redaction.redactor import Redactor
from deskcert.model.suite import Suite
from deskcert.policy.secret_detection import in_storage_state


def hide_storage_state(redactor: Redactor, suite: Suite) -> None:
    if suite.login and suite.login.storage_state:
        # The browser says what is wrong with a file that it cannot use.
        with suppress(OSError, ValueError, RecursionError):
            state = json.loads(Path(suite.root, suite.login.storage_state).read_bytes())
            redactor.hide(in_storage_state(state))
