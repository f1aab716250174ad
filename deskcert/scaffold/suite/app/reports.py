"""Reports, and their export as CSV."""

import csv
import io
from datetime import date
from typing import NamedTuple

from aiohttp import web

from . import db
from .pages import render

routes = web.RouteTableDef()


class Report(NamedTuple):
    """One of the console's reports."""

    title: str
    summary: str
    column: str


REPORTS = {
    "monthly-usage": Report("Monthly Usage", "API calls for each customer and month.", "api_calls"),
    "active-seats": Report("Active Seats", "Seats in use for each customer and month.", "seats"),
}


def _report(request: web.Request) -> Report:
    if request.match_info["slug"] not in REPORTS:
        raise web.HTTPNotFound
    return REPORTS[request.match_info["slug"]]


def _export_form(request: web.Request, errors: dict[str, str]) -> web.Response:
    slug = request.match_info["slug"]
    return render(request, "report.html", errors, report=_report(request), slug=slug, form=request.query)


@routes.get("/reports")
async def reports(request: web.Request) -> web.Response:
    return render(request, "reports.html", reports=REPORTS)


@routes.get("/reports/{slug}")
async def report(request: web.Request) -> web.Response:
    return _export_form(request, {})


@routes.get("/reports/{slug}/export")
async def export(request: web.Request) -> web.Response:
    dates, errors = {}, {}
    for name in ("start", "end"):
        try:
            dates[name] = date.fromisoformat(request.query.get(name, "").strip()).isoformat()
        except ValueError:
            errors[name] = "Enter a date, such as 2026-01-31."
    if not errors and dates["end"] < dates["start"]:
        errors["end"] = "The end date is before the start date."
    if errors:
        return _export_form(request, errors)

    column = _report(request).column
    sql = f"""SELECT substr(month, 1, 7), name, {column} FROM usage JOIN customers ON id = customer_id
              WHERE month BETWEEN date(?, 'start of month') AND ? ORDER BY month, name"""
    text = io.StringIO()
    csv.writer(text).writerows([("month", "customer", column), *db.query(sql, dates["start"], dates["end"])])
    filename = f"{request.match_info['slug']}_{dates['start']}_{dates['end']}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return web.Response(text=text.getvalue(), content_type="text/csv", headers=headers)
