"""Logs in before the agent starts, while the guard is off."""

from urllib.parse import urlsplit

from deskcert.model.action_results import Blocked, Failed
from deskcert.model.criteria import ElementNotExists
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Login
from deskcert.runner.trial.executor import Executor
from deskcert.surfaces.protocol import Session

_NO_PASSWORD_FIELD = ElementNotExists(selector="input[type=password] >> visible=true")


async def log_in(login: Login, url: str, session: Session, executor: Executor) -> None:
    await session.begin(url)
    form = urlsplit(session.location).path
    for number, step in enumerate(login.steps, 1):
        if isinstance(result := await executor.attempt(step), Failed | Blocked):
            raise DeskCertError(f"login: step {number}, {step}, failed: {result.text}. Correct login.steps.")
    on_the_form = login.steps and urlsplit(session.location).path == form
    if on_the_form and await session.shortfall(_NO_PASSWORD_FIELD) is not None:
        raise DeskCertError(
            f"login: {form} still asks for a password at the end. Check the credentials and the steps."
        )
