"""The child process of a vendor's model: `host KIND MODEL RETRIES`."""

import importlib
import os
import sys
from typing import NoReturn

from deskcert.agents.vendors.trial_channel import (
    FILTERED_EXIT_CODE,
    ContentFilterError,
    ModelError,
    TrialChannel,
)

# What is quoted of stderr is whole lines from its end, so one long line would leave nothing.
_LONGEST_LINE = 900


def main(kind: str, model: str, retries: str) -> NoReturn:
    actions, sys.stdout = sys.stdout, sys.stderr
    try:
        adapter = importlib.import_module(f"{__package__}.{kind}_model")
        adapter.play(TrialChannel(sys.stdin, actions), model, int(retries))
    except Exception as error:
        cause = str(error) if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"
        print(f"{kind}:{model} failed. {_opening(cause)}", file=sys.stderr, flush=True)
        if isinstance(error, ContentFilterError):
            os._exit(FILTERED_EXIT_CODE)
    os._exit(1)


def _opening(text: str) -> str:
    """Whole words only, since half of a key would not be recognised as one."""
    words = " ".join(text.split())
    return words if len(words) <= _LONGEST_LINE else words[:_LONGEST_LINE].rpartition(" ")[0] + " ..."


if __name__ == "__main__":
    main(*sys.argv[1:])
