"""Logs in before the agent starts, while the guard is off."""

from urllib.parse import urlsplit

from deskcert.model.criteria import ElementNotExists
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Login
from deskcert.runner.performer import Performer
from deskcert.surfaces.protocol import Session, StepError

_NO_PASSWORD_FIELD = ElementNotExists(selector="input[type=password] >> visible=true")


async def log_in(login: Login, url: str, session: Session, performer: Performer) -> None:
    await session.begin(url)
    form = urlsplit(session.location).path
    for number, step in enumerate(login.steps, 1):
        try:
            await performer.perform(step)
        except StepError as error:
            raise DeskCertError(
                f"login: step {number}, {step}, failed: {error}. Correct login.steps."
            ) from None
    on_the_form = login.steps and urlsplit(session.location).path == form
    if on_the_form and await session.shortfall(_NO_PASSWORD_FIELD) is not None:
        raise DeskCertError(
            f"login: {form} still asks for a password at the end. Check the credentials and the steps."
        )
