"""HTTP for publishing: errors that are safe to print, and retries that end."""

import random
import time
from collections.abc import Callable
from typing import Any, TypeVar

import requests

from deskcert import __version__

T = TypeVar("T")

_TIMEOUT_S = (10, 60)
_PASSING_STATUSES = (429, 500, 502, 503, 504)


class PublishError(Exception):
    """Something could not be published. The message gives the remedy, and never a token or signed URL."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class TransientError(PublishError):
    """Trying again may work, after `wait_s` if the server named a time."""

    def __init__(self, message: str, status: int | None = None, wait_s: float | None = None) -> None:
        super().__init__(message, status)
        self.wait_s = wait_s


class Retries:
    """Up to five attempts for a call, and two minutes of waiting for all calls together."""

    def __init__(self, first_wait_s: float) -> None:
        self._first_wait_s = first_wait_s
        self._budget_s = 120.0

    def run(self, call: Callable[[], T]) -> T:
        for attempt in range(4):
            try:
                return call()
            except TransientError as error:
                backoff = self._first_wait_s * 1.5 ** (attempt + random.random())
                wait_s = backoff if error.wait_s is None else error.wait_s
                if wait_s > self._budget_s:
                    raise
                self._budget_s -= wait_s
                time.sleep(wait_s)
        return call()


def send(method: str, url: str, *, token: str | None, **options: Any) -> requests.Response:
    """A successful response. Anything else raises."""

    # As a callable, so that a .netrc in the job's HOME cannot replace or add credentials.
    def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["User-Agent"] = f"deskcert/{__version__}"
        if token:
            request.headers["Authorization"] = f"Bearer {token}"
        return request

    try:
        response = requests.request(method, url, auth=authorize, timeout=_TIMEOUT_S, **options)
    except requests.exceptions.SSLError:
        raise PublishError(
            "The server's certificate is not trusted. Set REQUESTS_CA_BUNDLE to its CA's file."
        ) from None
    except requests.RequestException as error:
        # The exception's own text holds the URL, which may be signed.
        raise TransientError(
            f"The server did not answer ({type(error).__name__}). Check the network and re-run the job."
        ) from None
    if not response.ok:
        raise _failure(response)
    return response


def json_of(response: requests.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise TransientError("The server's reply was not JSON. Re-run the job later.") from None


def _failure(response: requests.Response) -> PublishError:
    status, text = response.status_code, response.text.lower()
    if "insufficient usage" in text:
        return PublishError(
            "The artifact storage quota is used up. Delete old artifacts, or lower retention-days.", status
        )
    if status in (403, 429) and (wait_s := _rate_limit_wait(response)) is not None:
        return TransientError("GitHub's rate limit was reached. Re-run the job later.", status, wait_s)
    if status in _PASSING_STATUSES:
        return TransientError(f"GitHub kept answering {status}. Re-run the job later.", status)
    return PublishError(f"GitHub answered {status}. Re-run the job, and report this if it stays.", status)


def _rate_limit_wait(response: requests.Response) -> float | None:
    """None if the refusal is not a rate limit."""
    retry_after = response.headers.get("retry-after", "")
    reset = response.headers.get("x-ratelimit-reset", "")
    if retry_after.isdecimal():
        return float(retry_after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    return 60 if response.status_code == 429 or "rate limit" in response.text.lower() else None
