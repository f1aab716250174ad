"""Gives the agent a copy of a download, once DeskCert has judged and kept it."""

import shutil
from contextlib import suppress
from pathlib import Path

from deskcert.surfaces.browser.remote.link import Link
from deskcert.surfaces.protocol import Transfer


async def hand_over(link: Link, file: Transfer, frame: str, url: str) -> None:
    wishes, guid, size = link.downloads, file.path.name, file.path.stat().st_size
    progress = {"guid": guid, "totalBytes": size, "receivedBytes": size, "state": "completed"}
    if folder := wishes.get("downloadPath"):
        copy = Path(folder, guid if wishes.get("behavior") == "allowAndName" else Path(file.name).name)
        with suppress(OSError):
            copy.parent.mkdir(parents=True, exist_ok=True)
            progress["filePath"] = str(shutil.copyfile(file.path, copy))
    if wishes.get("eventsEnabled"):
        beginning = {"guid": guid, "frameId": frame, "url": url, "suggestedFilename": file.name}
        await link.tell({"method": "Browser.downloadWillBegin", "params": beginning})
        await link.tell({"method": "Browser.downloadProgress", "params": progress})
