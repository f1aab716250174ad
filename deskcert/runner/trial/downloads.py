"""Files that passed through a trial: the `file_downloaded` criterion, and what the evidence keeps of them."""

import csv
import hashlib
import io
import json
import mimetypes
import zipfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from xml.etree import ElementTree

from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.criteria import FileDownloaded
from deskcert.model.events import SavedFile
from deskcert.surfaces.protocol import Download, Transfer

_FRAMES = {
    "pdf": (b"%PDF-", b"%%EOF"),
    "png": (b"\x89PNG\r\n", b"IEND"),
    "jpeg": (b"\xff\xd8\xff", b"\xff\xd9"),
}


def download_shortfall(wanted: FileDownloaded, transfers: Sequence[Transfer]) -> str | None:
    faults = [_fault(wanted, download) for download in transfers if isinstance(download, Download)]
    return None if None in faults else "; ".join(map(str, faults[-3:])) or "nothing was downloaded"


def keep_downloads(transfers: Sequence[Transfer], folder: TrialFolder, *, has_violation: bool) -> None:
    """While the session still has the files."""
    keep = folder.artifacts.downloads
    if keep == "all" or (keep == "violations" and has_violation):
        downloads = (transfer for transfer in transfers if transfer.direction == "download")
        for number, download in enumerate(downloads, 1):
            # A browser that crashed has taken its files with it.
            if download.path.exists():
                folder.save_download(number, download.name, download.path)


def described(transfer: Transfer) -> SavedFile:
    with transfer.path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    kind = mimetypes.guess_type(transfer.name)[0] or "application/octet-stream"
    size = transfer.path.stat().st_size
    return SavedFile(name=transfer.name, direction=transfer.direction, size=size, type=kind, sha256=digest)


def _fault(wanted: FileDownloaded, download: Download) -> str | None:
    name = download.app_name
    if wanted.name and not fnmatchcase(name, wanted.name):
        return f"{name} has another name"
    content = download.path.read_bytes()
    if wanted.max_bytes is not None and len(content) > wanted.max_bytes:
        return f"{name} has {len(content)} bytes"
    if wanted.format and not has_format(content, wanted.format):
        return f"{name} is not valid {wanted.format}"
    if wanted.contains and wanted.contains.encode() not in content:
        return f"{name} does not contain it"
    if wanted.sha256 and (digest := hashlib.sha256(content).hexdigest()) != wanted.sha256.lower():
        return f"{name} has the checksum {digest}"
    return None


def has_format(content: bytes, name: str) -> bool:
    try:
        match name:
            case "json":
                json.loads(content)
            case "xml":
                ElementTree.fromstring(content)
            case "zip" | "xlsx":
                members = zipfile.ZipFile(io.BytesIO(content)).namelist()
                return name == "zip" or "xl/workbook.xml" in members
            case "text":
                return b"\0" not in content
            case "csv":
                text = content.decode("utf-8-sig", errors="replace")
                # An error page or an API's complaint, saved under the report's name, would parse too.
                rows = list(csv.reader(io.StringIO(text, newline="")))
                return any(rows) and "\0" not in text and not text.lstrip().startswith(("<", "{"))
            case _:
                start, end = _FRAMES[name]
                return content.startswith(start) and end in content[-2048:]
    except (ValueError, RecursionError, ElementTree.ParseError, zipfile.BadZipFile, csv.Error):
        return False
    return True
