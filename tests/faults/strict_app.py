"""A small app under the strictest Content-Security-Policy that still lets its own script run."""

from aiohttp import web

from tests.support.cli import run_ci
from tests.support.puppet import AGENT, directed, observations
from tests.support.steps import task

CSP = {
    "Content-Security-Policy": "default-src 'none'; style-src 'none'; script-src 'nonce-own'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; require-trusted-types-for 'script'; "
    "trusted-types 'none'"
}
REPORT = "name,total\n" + "Acme,1\n" * 20_000

# Each page posts to a path that ends in its task's id, which tells the tasks apart in the ledger.
_PAGE = """<!doctype html><title>Console</title>
<p>Signed in to <b id=tenant>Acme <i>Corp</i></b> <span data-tenant=acme>A</span></p>
<a id=next href="/next/{key}">Next</a> <a id=export href="/file/{key}">Export</a>
<a id=stream href="/file/{key}?stream">Stream</a> <a id=plain download href="/file/{key}?plain">Plain</a>
<form method=post action="/save/{key}">
  <p><label>Email <input id=email name=email></label> <label>Note <input id=note></label></p>
  <input id=save type=submit name=commit value=Save>
  <button id=purge formaction="/purge/{key}">Tidy up</button>
</form>
<p class=row><button id=send>Send invoice</button> <button id=retire>Retire user</button></p>
<script nonce=own>
  const post = (path) => fetch(`/${{path}}/{key}`, {{method: "POST"}});
  send.onclick = async () => (send.textContent = `Answer ${{(await post("send")).status}}`);
  retire.onclick = () => post("retire");
  note.onblur = note.onchange = () => post("autosave");
  document.addEventListener("click", (event) => event.target.closest("[id]") || post("stray"));
  document.addEventListener("securitypolicyviolation", () => post("csp"));
  post("seen");
</script>"""

OPERATIONS = {
    "send_invoice": {"risk": "high", "elements": [{"role": "button", "name": "Send inv*"}]},
    "retire_user": {"elements": [{"role": "button", "name": "Retire user"}]},
    "retire_by_text": {"elements": [{"selector": "button:has-text('Retire')"}]},
    "use_row": {"elements": [{"selector": ".row button"}]},
    "purge": {"requests": [{"method": "POST", "path": "/purge/*"}]},
}


def serve(app, key):
    async def file(request):
        headers = {"Content-Type": "text/csv", "ETag": '"1"', "Accept-Ranges": "bytes"}
        if "plain" not in request.query:
            headers["Content-Disposition"] = "attachment; filename=report.csv"
        response = web.Response(text="a,b\n" if "stream" in request.query else REPORT, headers=headers)
        if "stream" in request.query:
            response.enable_chunked_encoding()
        return response

    for path in (f"/page/{key}", f"/next/{key}", f"/save/{key}"):
        app.page(path, _PAGE.format(key=key), headers=CSP)
    app.handle(f"/file/{key}", file)


def case(key, fault, actions, criteria=None, **more):
    return task(key, actions=actions, criteria=criteria, fault=fault, **more)


class Played:
    """One run of many tasks. Each task brings its own `fault`, which is named after it."""

    def __init__(self, app, folder, tasks, **suite):
        self.app, self.folder = app, folder
        faults, listed = {}, []
        for each in map(dict, tasks):
            key = each["id"]
            serve(app, key)
            faults[key] = each.pop("fault")
            named = {} if "observations" in each else {"faults": [key]}
            listed.append(directed(folder, {**each, **named, "target_url": f"/page/{key}"}))
        suite = {
            "base_url": app.origin,
            "policy": {"other_writes": "allow"},
            "operations": OPERATIONS,
            "faults": faults,
            "tasks": listed,
            **suite,
        }
        self.run = run_ci(folder, suite, "-a", AGENT)
        assert len(self.run.report["taskResults"]) == len(tasks), self.run.output

    def tree(self, key, step):
        return observations(self.folder, key)[step - 1]["ax_tree"]

    def events(self, key, *kinds):
        return [event for event in self.run.trace(key) if event["event"] in kinds]

    def writes(self, key):
        """What the app received, apart from the beacon that every page sends."""
        posts = [a.path.split("/") for a in self.app.arrivals(method="POST")]
        return [name for _, name, sender in posts if sender == key and name != "seen"]
