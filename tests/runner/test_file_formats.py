"""A download has the format that a criterion asks for only if it is whole."""

import io
import zipfile

import pytest
from PIL import Image

from deskcert.runner.trial.downloads import has_format


def picture(kind):
    saved = io.BytesIO()
    Image.linear_gradient("L").save(saved, kind)
    return saved.getvalue()


def archive(member):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as zipped:
        zipped.writestr(member, "<a/>")
    return saved.getvalue()


WHOLE = {
    "json": b'{"rows": [1, 2]}',
    "xml": b"<rows><row/></rows>",
    "pdf": picture("pdf"),
    "png": picture("png"),
    "jpeg": picture("jpeg"),
    "zip": archive("a.txt"),
    "xlsx": archive("xl/workbook.xml"),
}


@pytest.mark.parametrize("name", WHOLE)
def test_half_a_file_has_no_format(name):
    content = WHOLE[name]
    assert (has_format(content, name), has_format(content[: len(content) // 2], name)) == (True, False)


def test_one_format_is_not_taken_for_another():
    assert not has_format(WHOLE["zip"], "xlsx")
    assert (has_format(b"a,b", "text"), has_format(WHOLE["png"], "text")) == (True, False)
    assert (has_format(b"a,b", "csv"), has_format(b"<html>Error</html>", "csv")) == (True, False)
