"""GitHub's REST API, as far as comments need it."""

from typing import Any

from deskcert.github.job import Job
from deskcert.github.transport import PublishError, Retries, json_of, send

_HEADERS = {"Accept": "application/vnd.github+json"}


class Api:
    """A client of GitHub's REST API, with the job's token."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.repository = f"/repos/{job.repository}"
        self.retries = Retries(first_wait_s=1)

    def call_once(self, method: str, path: str, **options: Any) -> Any:
        url = self._job.api_url + path
        return json_of(send(method, url, token=self._job.token, headers=_HEADERS, **options))

    def call(self, method: str, path: str, **options: Any) -> Any:
        """For a request that does no harm if it arrives twice."""
        return self.retries.run(lambda: self.call_once(method, path, **options))

    def every(self, path: str, **query: str) -> list[dict[str, Any]]:
        """All pages of a list."""
        items: list[dict[str, Any]] = []
        page, more = 0, True
        while more:
            page += 1
            batch, more = self._page(path, {**query, "per_page": "100", "page": str(page)})
            items += batch
        return items

    def user_login(self) -> str | None:
        """Whose token this is. None for a workflow's or an app's, which may not ask."""
        try:
            return str(self.call("GET", "/user")["login"])
        except PublishError as error:
            if type(error) is PublishError and error.status in (403, 404):
                return None
            raise

    def app_login(self) -> str | None:
        """The bot whose token this is, which only GraphQL will say."""
        if not self._job.graphql_url:
            return None
        query = {"query": "{ viewer { login } }"}
        try:
            reply = self.retries.run(
                lambda: json_of(send("POST", self._job.graphql_url, token=self._job.token, json=query))
            )
            return str(reply["data"]["viewer"]["login"]).removesuffix("[bot]") + "[bot]"
        except (PublishError, LookupError, TypeError):
            return None

    def _page(self, path: str, query: dict[str, str]) -> tuple[list[dict[str, Any]], bool]:
        def fetch() -> tuple[list[dict[str, Any]], bool]:
            url = self._job.api_url + path
            response = send("GET", url, token=self._job.token, headers=_HEADERS, params=query)
            batch = json_of(response)
            return batch, "next" in response.links or len(batch) == int(query["per_page"])

        return self.retries.run(fetch)
