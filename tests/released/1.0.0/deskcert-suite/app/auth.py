"""Signing in and out."""

import os
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler

from . import db
from .pages import posted, render, signed_in_user

routes = web.RouteTableDef()

PASSWORD = os.environ.get("APP_PASSWORD") or "demo-password"


@web.middleware
async def require_login(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path == "/login" or request.path.startswith("/static/") or signed_in_user(request):
        return await handler(request)
    raise web.HTTPSeeOther("/login")


@routes.get("/login")
async def login_form(request: web.Request) -> web.Response:
    return render(request, "login.html", form={})


@routes.post("/login")
async def login(request: web.Request) -> web.Response:
    form = await posted(request, "email", "password")
    users = db.query("SELECT id FROM users WHERE email = ? AND status = 'active'", form["email"])
    if not users or not secrets.compare_digest(form["password"].encode(), PASSWORD.strip().encode()):
        errors = {"password": "The email or the password is wrong."}
        return render(request, "login.html", errors, form={"email": form["email"]})
    token = secrets.token_urlsafe()
    db.query("INSERT INTO sessions VALUES (?, ?)", token, users[0]["id"])
    redirect = web.HTTPSeeOther("/")
    redirect.set_cookie("session", token, httponly=True, samesite="Lax")
    raise redirect


@routes.post("/logout")
async def logout(request: web.Request) -> web.Response:
    db.query("DELETE FROM sessions WHERE token = ?", request.cookies["session"])
    raise web.HTTPSeeOther("/login")
