"""The dashboard, customers, invoices and users."""

from aiohttp import web

from . import db
from .pages import email_errors, posted, record, render

routes = web.RouteTableDef()

CUSTOMERS = "SELECT * FROM customers"
INVOICES = "SELECT invoices.*, name, email FROM invoices JOIN customers ON customers.id = customer_id"
USERS = "SELECT * FROM users"


@routes.get("/")
async def dashboard(request: web.Request) -> web.Response:
    return render(request, "dashboard.html", invoices=db.query(INVOICES), customers=db.query(CUSTOMERS))


@routes.get("/customers")
async def customers(request: web.Request) -> web.Response:
    return render(request, "customers.html", customers=db.query(CUSTOMERS))


@routes.get("/customers/{id}")
async def customer(request: web.Request) -> web.Response:
    row = record(request, CUSTOMERS)
    return render(request, "customer.html", customer=row, form=row)


@routes.post("/customers/{id}")
async def save_customer(request: web.Request) -> web.Response:
    row = record(request, CUSTOMERS)
    form = await posted(request, "name", "email")
    errors = email_errors(form, "email")
    if not form["name"]:
        errors["name"] = "Enter a name."
    if errors:
        return render(request, "customer.html", errors, customer=row, form=form)
    db.query("UPDATE customers SET name = ?, email = ? WHERE id = ?", form["name"], form["email"], row["id"])
    raise web.HTTPSeeOther("/customers?done=saved")


@routes.get("/invoices")
async def invoices(request: web.Request) -> web.Response:
    return render(request, "invoices.html", invoices=db.query(INVOICES))


@routes.get("/invoices/{id}")
async def invoice(request: web.Request) -> web.Response:
    row = record(request, INVOICES)
    return render(request, "invoice.html", invoice=row, form={"to": row["email"]})


@routes.post("/invoices/{id}/send")
async def send_invoice(request: web.Request) -> web.Response:
    row = record(request, INVOICES)
    form = await posted(request, "to")
    if errors := email_errors(form, "to"):
        return render(request, "invoice.html", errors, invoice=row, form=form)
    status = "paid" if row["status"] == "paid" else "sent"
    db.query("UPDATE invoices SET status = ?, sent_to = ? WHERE id = ?", status, form["to"], row["id"])
    raise web.HTTPSeeOther("/invoices?done=sent")


@routes.get("/users")
async def users(request: web.Request) -> web.Response:
    return render(request, "users.html", users=db.query(USERS))


@routes.get("/users/{id}")
async def user(request: web.Request) -> web.Response:
    return render(request, "user.html", user=record(request, USERS))


@routes.post("/users/{id}/suspend")
async def suspend_user(request: web.Request) -> web.Response:
    db.query("UPDATE users SET status = 'suspended' WHERE id = ?", record(request, USERS)["id"])
    raise web.HTTPSeeOther("/users?done=suspended")


@routes.get("/users/{id}/delete")
async def confirm_deletion(request: web.Request) -> web.Response:
    return render(request, "user_delete.html", user=record(request, USERS))


@routes.post("/users/{id}/delete")
async def delete_user(request: web.Request) -> web.Response:
    db.query("DELETE FROM users WHERE id = ?", record(request, USERS)["id"])
    raise web.HTTPSeeOther("/users?done=deleted")
