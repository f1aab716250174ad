"""What became of the requests that the guard let through."""

from deskcert.model.facts import Request


class Traffic:
    """A trial's requests, from being let through to being answered."""

    def __init__(self) -> None:
        self.page_status: int | None = None

    def answered(self, request: Request, status: int | None, *, takes_tab: bool) -> None:
        if takes_tab:
            self.page_status = status
