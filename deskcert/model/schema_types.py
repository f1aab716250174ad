"""Kinds of value that many keys of a suite share, and the way to tell the JSON Schemas more than a type does.

scripts/write_schemas.py publishes the first paragraph of a class's or a field's docstring as its description.
"""

from typing import Annotated, Any

from msgspec import Meta

Keywords = dict[str, Any]
"""Of JSON Schema. A class gives those that span its keys as `schema_keywords`."""


def keywords(**given: Any) -> Meta:
    """JSON Schema's keywords, which msgspec does not enforce, and two more.

    `definition` names the kind of value, by which the loader picks its checks. `aliases` are a key's other
    names. `default=None` keeps a field's default from being published.
    """
    return Meta(extra_json_schema=given)


def text_kind(definition: str, description: str) -> Meta:
    return keywords(definition=definition, description=description, minLength=1)


def one_of(*keys: str, keyword: str = "oneOf") -> Keywords:
    return {keyword: [{"required": [key]} for key in keys]}


NOT_A_KEY = Meta(extra={"key": False})
"""Marks a field that the loader fills in."""

Text = Annotated[str, keywords(definition="text", minLength=1)]
Selector = Annotated[str, text_kind("selector", "A Playwright selector. Put it in quotes if it has a #.")]
ShellCommand = Annotated[str, text_kind("command", "A shell command, run in the suite's folder.")]
Url = Annotated[str, text_kind("url", "An http(s) URL, or one relative to base_url.")]
Origin = Annotated[
    str, text_kind("origin", "scheme://host[:port]. The host may start with *. and the port may be *.")
]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0)]
