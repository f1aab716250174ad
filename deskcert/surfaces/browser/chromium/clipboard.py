"""The clipboard, which all of a browser's contexts share."""

from playwright.async_api import BrowserContext, Page

# Writing the document anew drops the page script's listeners, which would withhold a key.
_COPY_NOTHING = """() => {
  document.write("<input value=' '>");
  document.close();
  document.body.firstChild.focus();
  document.oncopy = (event) => (event.clipboardData.setData("text/plain", ""), event.preventDefault());
  document.execCommand("copy");
}"""


async def open_clipboard(context: BrowserContext, blank: Page) -> None:
    """Lets a trial's pages copy and paste, and takes away what the last trial left."""
    await context.grant_permissions(["clipboard-read", "clipboard-write"])
    await blank.evaluate(_COPY_NOTHING)
    # On Linux, the middle button pastes the last selection, which can be replaced but not emptied.
    await blank.keyboard.press("ControlOrMeta+a")


async def pasted_text(context: BrowserContext) -> str:
    """Pastes where no page of the trial can tell."""
    assert context.browser
    async with await context.browser.new_context() as apart:
        scratch = await apart.new_page()
        await scratch.set_content("<textarea></textarea>")
        await scratch.press("textarea", "ControlOrMeta+v")
        return await scratch.input_value("textarea")
