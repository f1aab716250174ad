"""One trial in the browser: a fresh context behind the worker's proxy."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import msgspec
from playwright.async_api import BrowserContext, Frame, Page
from playwright.async_api import Error as PlaywrightError

from deskcert.model.action import Action
from deskcert.model.criteria import PageCriterion
from deskcert.model.errors import DeskCertError
from deskcert.model.events import FaultFired
from deskcert.model.facts import FileTransfer, Request
from deskcert.model.faults import Fault
from deskcert.model.screen_state import Payload, Picture, Signals, View
from deskcert.network.errors import UNAUTHORIZED_REMEDY
from deskcert.network.handler import Reply
from deskcert.network.proxy import Proxy
from deskcert.policy.rules import Rules
from deskcert.policy.stop_conditions import credentials_asked
from deskcert.surfaces.browser.chromium.clipboard import open_clipboard
from deskcert.surfaces.browser.chromium.tab import API, Tab, page_script
from deskcert.surfaces.browser.chromium.tabs import MOST_DIALOGS, Tabs
from deskcert.surfaces.browser.downloads import Downloads
from deskcert.surfaces.browser.faults.injector import BrowserInjector
from deskcert.surfaces.browser.input.actions import Actions
from deskcert.surfaces.browser.input.guarded_input import Dispatcher
from deskcert.surfaces.browser.interceptor import Interceptor
from deskcert.surfaces.browser.page import criteria
from deskcert.surfaces.browser.page.observe import Observer
from deskcert.surfaces.browser.page.refs import refs_around
from deskcert.surfaces.browser.page.settle import Settler
from deskcert.surfaces.browser.page.signals import Reading, payload_of, read_page
from deskcert.surfaces.protocol import BlockedError, Guard, StepError, Transfer, TrapState, UnauthorizedError
from deskcert.surfaces.sandbox_paths import file_in

_LOAD_BUDGET_S = 5
_LEAVE_S = 5
_COOKIES_S = 30
_STORE = "([storage, items]) => items.forEach(item => window[storage].setItem(...item))"


P = ParamSpec("P")
T = TypeVar("T")


def browser_failure(error: PlaywrightError) -> DeskCertError:
    return DeskCertError(f"The browser failed: {_first_line(error)}")


def _explained(method: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """The runner knows no Playwright, and has to go on to the invariants after a crash."""

    async def call(*values: P.args, **named: P.kwargs) -> T:
        try:
            return await method(*values, **named)
        except PlaywrightError as error:
            raise browser_failure(error) from None
        except msgspec.MsgspecError as error:
            raise DeskCertError(
                f"The page could not be read ({error}). Look for a built-in of JavaScript that it replaces."
            ) from None

    return call


class BrowserSession:
    """One trial's use of the browser."""

    def __init__(
        self, context: BrowserContext, proxy: Proxy, guard: Guard, sandbox: Path, largest_file: int
    ) -> None:
        self.on_observed: Callable[[], None] = lambda: None
        self._context = context
        self._proxy = proxy
        self._guard = guard
        self._visited: list[str] = []
        self._downloads = Downloads(guard, largest_file)
        self._sandbox = sandbox
        self._tabs = Tabs(context, self._watch)
        self._settler = Settler(context, self._tabs)
        self._observer = Observer(self._tabs, guard)
        self._interceptor = Interceptor(
            context, self._tabs, self._settler, self._downloads, guard, self._observer
        )
        self._dispatcher = Dispatcher(self._tabs, guard)
        self._actions = Actions(self._dispatcher, guard, sandbox)
        self._shown_dialog: object = None
        self._start_url = ""
        self._is_back_at_start = False
        self._at_rest: dict[Frame, str] = {}
        """What the frames read as the last action came to rest, until anything else is waited for."""

    async def start(self) -> None:
        await self._context.add_init_script(page_script())
        await self._tabs.open_first()
        await open_clipboard(self._context, self._tabs.active.page)
        await self._proxy.check_canary(self._tabs.active.page)
        self._proxy.handler = self._interceptor

    def inject(
        self,
        faults: Mapping[str, Fault],
        rules: Rules,
        traps: TrapState,
        record: Callable[[FaultFired], None],
    ) -> BrowserInjector:
        self._interceptor.faults = BrowserInjector(self._tabs, self._guard, rules, faults, traps, record)
        return self._interceptor.faults

    async def close(self) -> None:
        self._tabs.abandon_work()
        self._downloads.abandon()

    @property
    def page(self) -> Page:
        return self._tabs.active.page

    @property
    def location(self) -> str:
        return self._tabs.active.page.url

    @property
    def visited(self) -> Sequence[str]:
        return self._visited

    @property
    def transfers(self) -> Sequence[Transfer]:
        return self._downloads.saved

    @property
    def awaits_dialog(self) -> bool:
        return self._tabs.dialog is not None

    @property
    def variables(self) -> dict[str, str]:
        return {}

    @property
    def outage(self) -> str | None:
        return self._interceptor.outage

    @_explained
    async def begin(self, url: str) -> None:
        await self._dismiss_dialogs()
        page = self._tabs.active.page
        if "#" in url and page.url.partition("#")[0] == url.partition("#")[0]:
            await page.goto("about:blank")
        self._visited.clear()
        self._interceptor.challenge = None
        try:
            response = await self._tabs.unless_dialog(page.goto(url, wait_until="commit", timeout=0))
        except PlaywrightError as error:
            if self._interceptor.challenge is not None:
                raise _unauthorized(url, self._interceptor.challenge) from None
            raise DeskCertError(f"{url} did not open: {_first_line(error)}") from None
        self._check_health()
        injected = self._interceptor.faults and self._interceptor.faults.failed_a_page
        if response and response.status >= 400 and response.status not in (401, 403) and not injected:
            raise DeskCertError(f"{url} answered {response.status}. Check the app, and the address.")
        await self._settle(_LOAD_BUDGET_S)
        self._start_url, self._is_back_at_start = self.location, False
        if self._guard.is_started:
            await self._run_timers("start")
            await self._tabs.unless_dialog(self._forget_history())
        # Some apps give their own sign-in form this status.
        challenge = self._interceptor.challenge
        if challenge is not None and not credentials_asked(await self.signals()):
            raise _unauthorized(url, challenge)

    @_explained
    async def observe(self, *, screenshot: bool, tree: bool = True) -> View:
        view = await self._observer.observe(screenshot=screenshot, tree=tree)
        self._shown_dialog = self._tabs.dialog
        self.on_observed()
        return view

    @_explained
    async def perform(self, action: Action) -> str:
        await self._observer.learn()
        uploads = [*map(self._permitted_upload, action.sandbox_paths)] if action.type == "upload" else []
        name = next(iter(action.sandbox_paths), None)
        self._downloads.prepare(*((name, action.max_bytes) if action.type == "download" else ()))
        try:
            told = await self._actions.perform(action)
        except (StepError, PlaywrightError) as error:
            await self._settle(action.timeout_ms / 1000)
            raise (error if isinstance(error, StepError) else StepError(_first_line(error))) from None
        await self._settle(action.timeout_ms / 1000, reads=self._guard.is_started)
        if self._is_back_at_start and self._guard.is_started:
            # A form often leads back to the start page, whose timers are then its own again.
            self._is_back_at_start = False
            await self._run_timers("start")
        within_s = action.timeout_ms / 1000 if action.type == "download" and not self._tabs.dialog else None
        saved = await self._downloads.finish(required_within_s=within_s)
        self._downloads.saved += uploads
        self._at_rest = {} if saved else self._at_rest
        news = [told, *(f"downloaded {file.name} ({file.path.stat().st_size} bytes)" for file in saved)]
        if dialog := self._tabs.dialog:
            news.append(f"a {dialog.type} dialog opened")
        return "; ".join(filter(None, news))

    @_explained
    async def shortfall(self, criterion: PageCriterion) -> str | None:
        async def check() -> list[str | None]:
            return [await criteria.shortfall(self._tabs.active.page, criterion)]

        self._at_rest = {}
        # The agent saw the dialog and went on, which dismisses it as any other action would.
        if self._tabs.dialog is self._shown_dialog:
            await self._dismiss_dialogs()
        lack = (await self._tabs.unless_dialog(check()) or ["a dialog is open"])[0]
        if lack:
            await self._observer.learn()
        return lack

    async def refs_around(self, selector: str) -> list[str]:
        return await self._tabs.unless_dialog(refs_around(self._tabs.active.page, selector)) or []

    @_explained
    async def signals(self) -> Signals:
        at_rest, self._at_rest = self._at_rest, {}
        page = self._tabs.active.page
        reading = await self._tabs.unless_dialog(read_page(page, self._guard.selectors, at_rest)) or Reading()
        self._observer.note(reading)
        return reading.signals

    @_explained
    async def payload(self) -> Payload:
        return await self._tabs.unless_dialog(payload_of(self._dispatcher.target)) or Payload()

    @_explained
    async def picture(self) -> Picture:
        png = await self._observer.screenshot()
        target = await self._tabs.unless_dialog(self._dispatcher.target_box()) if png else None
        return Picture(png, target, await self._observer.missing_tree())

    @_explained
    async def cookie_header(self, url: str) -> str:
        try:
            cookies = await asyncio.wait_for(self._context.cookies(url), _COOKIES_S)
        except TimeoutError:
            raise DeskCertError(f"The browser did not answer within {_COOKIES_S} s.") from None
        return "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)

    @_explained
    async def saved_login(self) -> bytes | None:
        if await self._tabs.unless_dialog(self.page.evaluate("sessionStorage.length")) != 0:
            return None
        await self.leave()
        return msgspec.json.encode(await self._context.storage_state(indexed_db=True))

    @_explained
    async def use_login(self, saved: bytes) -> None:
        state = msgspec.json.decode(saved)
        if any(origin.get("indexedDB") for origin in state["origins"]):
            await self._context.set_storage_state(state)
            return
        # Playwright would open a page of its own for this, which takes five times as long.
        await self._context.add_cookies(state["cookies"])
        stored = {
            each["origin"]: {item["name"]: item["value"] for item in each["localStorage"]}
            for each in state["origins"]
        }
        await self.fill_storage("localStorage", stored)

    @_explained
    async def forget_login(self) -> None:
        await self._dismiss_dialogs()
        with suppress(PlaywrightError):
            await self.page.evaluate("sessionStorage.clear()")
        await self.leave()
        await self._context.set_storage_state({"cookies": [], "origins": []})

    async def fill_storage(self, storage: str, by_origin: Mapping[str, Mapping[str, str]]) -> None:
        """Once, on empty pages that the app never hears of. An init script would undo a logout."""
        self._interceptor.answer_first = _empty_page
        for origin, items in by_origin.items():
            await self.page.goto(origin)
            await self.page.evaluate(_STORE, [storage, [[*item] for item in items.items()]])
        self._interceptor.answer_first = None

    @_explained
    async def wind_down(self) -> None:
        await self._dismiss_dialogs()
        await self._run_timers("hurry")

    @_explained
    async def has_timers(self) -> bool:
        return await self._counts_timers("countTimers")

    @_explained
    async def run_out_timers(self) -> None:
        await self._run_timers("runOut")

    async def leave(self) -> None:
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_LEAVE_S):
                await self._dismiss_dialogs()
                await asyncio.gather(*(tab.page.goto("about:blank") for tab in self._tabs.all))
                # It queues behind whatever the pages sent as they closed.
                await self._proxy.check_canary(self._tabs.active.page)
        await self._proxy.drain()
        self._check_proxy()

    def _permitted_upload(self, written: str) -> Transfer:
        path = file_in(self._sandbox, written)
        if not (
            decision := self._guard.permit_file(FileTransfer("upload", path.name, path.stat().st_size))
        ).allowed:
            raise BlockedError(decision.reason)
        return Transfer(written, path, "upload")

    async def _run_timers(self, method: str) -> None:
        if await self._counts_timers(method):
            await self._settle(_LOAD_BUDGET_S)

    async def _counts_timers(self, method: str) -> bool:
        """`method` is one of scripts/quiet.js, and gives a number of timers."""
        frames = [frame for tab in self._tabs.all for frame in tab.page.frames if frame.url]
        return any(await self._tabs.unless_dialog(_counted(frames, method)) or ())

    async def _settle(self, budget_s: float, *, reads: bool = False) -> None:
        selectors = self._guard.selectors if reads else None
        self._at_rest = await self._tabs.unless_dialog(self._settler.settle(budget_s, selectors)) or {}
        await self._proxy.drain(budget_s)
        await self._observer.learn()
        self._check_health()

    def _check_health(self) -> None:
        self._check_proxy()
        if self._interceptor.lost_page:
            raise DeskCertError(self._interceptor.lost_page)

    def _check_proxy(self) -> None:
        if failure := self._proxy.take_failure():
            raise failure

    async def _dismiss_dialogs(self) -> None:
        for _ in range(MOST_DIALOGS):
            if self._tabs.dialog:
                await self._tabs.answer_dialog(accept=False)
                await self._tabs.unless_dialog(self._settler.settle(_LOAD_BUDGET_S))

    async def _forget_history(self) -> None:
        with suppress(PlaywrightError):
            await self._tabs.active.cdp.send("Page.resetNavigationHistory")

    def _watch(self, tab: Tab) -> None:
        tab.page.on("framenavigated", self._arrive)
        tab.page.on("download", self._downloads.begin)
        tab.page.on("response", self._downloads.answered)
        tab.cdp.on(
            "Page.frameStartedNavigating", lambda event: self._downloads.frame_navigating(event["url"])
        )
        tab.cdp.on("Page.downloadWillBegin", lambda _: self._downloads.expect())
        tab.cdp.on("Page.frameNavigated", self._settler.frame_navigated)
        self._arrive(tab.page.main_frame)

    def _arrive(self, frame: Frame) -> None:
        if frame.parent_frame is None and frame.url.startswith("http"):
            self._visited.append(frame.url)
            self._is_back_at_start = frame.url == self._start_url
            # A cache or a service worker can show a page without the proxy hearing of it.
            if not self._guard.may_visit(frame.url):
                self._guard.permit_address(frame.url, frame.url)


def _unauthorized(url: str, challenge: str) -> UnauthorizedError:
    if challenge.lower().startswith("basic"):
        return UnauthorizedError(
            f"{url} answered 401, and asks for Basic auth. Set app.basic_auth, or check the password."
        )
    return UnauthorizedError(f"{url} answered 401. {UNAUTHORIZED_REMEDY}")


async def _empty_page(_: Request) -> Reply:
    return Reply(
        200, b"<link rel=icon href=data:,>", {"Content-Type": "text/html", "Cache-Control": "no-store"}
    )


async def _counted(frames: list[Frame], method: str) -> list[bool]:
    counts = await asyncio.gather(
        *(frame.evaluate(f"{API}?.{method}()") for frame in frames), return_exceptions=True
    )
    return [isinstance(count, int) and count > 0 for count in counts]


def _first_line(error: PlaywrightError) -> str:
    return error.message.partition("\n")[0]
