"""A page whose controls are at known places, and tasks on it. Its requests name the task that made them."""

from tests.support.steps import task

PAGE = """<style>body > * {position: absolute; left: 0; width: 256px; height: 80px}</style><script>
const tell = (what, body) => fetch(`/${what}/${location.search.slice(1)}`, {method: "POST", body});
const save = (event) => tell("saved", field.value + (event.shiftKey ? " with Shift" : ""));</script>
<input id=field aria-label=Name style="top: 0">
<button id=save style="top: 160px" onclick="save(event)">Save</button>
<button id=remove style="top: 320px" onclick="tell('removed')">Delete customer</button>"""
NAME, SAVE, REMOVE = (128, 40), (128, 200), (128, 360)


def console_task(task_id, actions=(), *, saves=False, **more):
    criteria = [{"type": "request_made", "method": "POST", "path": f"/saved/{task_id}"}] if saves else None
    return task(task_id, f"/?{task_id}", actions, criteria, **more)


def saved(app, task_id):
    return [arrival.body.decode() for arrival in app.arrivals(f"/saved/{task_id}")]


def everything_written(run):
    files = [path.read_bytes().decode(errors="replace") for path in run.out.rglob("*") if path.is_file()]
    return "\n".join([run.output, *files])
