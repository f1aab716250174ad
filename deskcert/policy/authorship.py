"""Tells what a page sends by itself from what the agent's input causes."""

from collections.abc import Hashable


class Authorship:
    def __init__(self) -> None:
        self.agent_has_acted = False
        self._page = ""
        self._touched = False
        self._touched_pages: set[str] = set()
        self._own_routes: set[Hashable] = set()

    def input_sent(self, page: str) -> None:
        self.agent_has_acted = self._touched = True
        self._touched_pages.add(page.partition("#")[0])

    def page_loaded(self, page: str) -> None:
        self._page, self._touched = page, False

    def is_unprompted(self, route: Hashable, referer: str | None) -> bool:
        """Also learns the route: a repeat of what came before any input is the page's own too."""
        # A page that is being left, or that sits in another tab, can still be the sender.
        touched = self._touched or (referer != self._page and referer in self._touched_pages)
        if not touched:
            self._own_routes.add(route)
        return route in self._own_routes
