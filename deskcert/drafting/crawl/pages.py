"""Opens a page, and waits until it has something to show."""

from deskcert.drafting.crawl.survey import Survey, survey_of
from deskcert.model.action import Action
from deskcert.runner.trial.deadline import within
from deskcert.surfaces.browser.page.locate import attempts
from deskcert.surfaces.browser.session import BrowserSession

_PAGE_S = 60
_LATE_RENDER_MS = 4000
_LOADING = ("loading", "please wait", "cargando", "carregando", "chargement", "wird geladen")


async def visit(session: BrowserSession, url: str) -> Survey:
    async with within(_PAGE_S, f"Opening {url}"):
        await session.begin(url)
        page = await look(session)
        if _is_unfinished(page):
            async for _ in attempts(_LATE_RENDER_MS):
                if not _is_unfinished(await look(session)):
                    break
            await session.perform(Action(type="read"))  # Lets it settle again.
            page = await look(session)
        return page


async def look(session: BrowserSession) -> Survey:
    while session.awaits_dialog:
        await session.perform(Action(type="dialog", accept=False))
    return await survey_of(session.page)


def _is_unfinished(page: Survey) -> bool:
    return not page.heading or page.heading.lower().startswith(_LOADING)
