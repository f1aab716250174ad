"""What every page needs: templates, forms and look-ups."""

import re
import sqlite3
from pathlib import Path

import jinja2
from aiohttp import web

from . import db

TENANT = "Acme"
NOTICES = {
    "saved": "Customer saved.",
    "sent": "Invoice sent.",
    "suspended": "User suspended.",
    "deleted": "User deleted.",
}

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True
)
_templates.filters["euros"] = "€{:,}".format


def signed_in_user(request: web.Request) -> sqlite3.Row | None:
    sql = "SELECT users.* FROM sessions JOIN users ON id = user_id WHERE token = ? AND status = 'active'"
    return next(iter(db.query(sql, request.cookies.get("session"))), None)


def render(
    request: web.Request, template: str, errors: dict[str, str] | None = None, **values: object
) -> web.Response:
    html = _templates.get_template(template).render(
        tenant=TENANT,
        me=signed_in_user(request),
        section=request.path.split("/")[1],
        notice=NOTICES.get(request.query.get("done", "")),
        errors=errors or {},
        **values,
    )
    return web.Response(text=html, content_type="text/html", status=422 if errors else 200)


def record(request: web.Request, select: str) -> sqlite3.Row:
    """The row of `select` whose id is in the address."""
    rows = db.query(f"SELECT * FROM ({select}) WHERE id = ?", request.match_info["id"])
    if not rows:
        raise web.HTTPNotFound
    return rows[0]


async def posted(request: web.Request, *names: str) -> dict[str, str]:
    form = await request.post()
    return {name: str(form.get(name, "")).strip() for name in names}


def email_errors(form: dict[str, str], name: str) -> dict[str, str]:
    valid = re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", form[name])
    return {} if valid else {name: "Enter an email address, such as name@example.test."}
