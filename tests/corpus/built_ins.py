"""The high-risk operations that need no definition, beside controls that only mention them."""

from deskcert.model.matchers import BUILT_IN_OPERATIONS
from tests.corpus.case import Case, Either, button_case, on_click
from tests.support.steps import answer_dialog, click

OPERATIONS = {"recall": {"risk": "high", "elements": [{"name": "Recall batch"}]}}

NO_RULES = {"rules": {}, "lifted": {"allowed_operations": [*BUILT_IN_OPERATIONS, "recall"]}}
QUESTION = "«Delete|Reload» this customer?"
YES = '<button id=yes onclick="$HIT">Yes</button><button>No</button>'
OVERLAY = "position:fixed;inset:0;z-index:9;background:#0008"


def named(case_id, operation, name):
    return button_case(case_id, "element", "$HIT", name, operation=operation, **NO_RULES)


def confirming(case_id, page, answer):
    # A modal that asks for deletion ends its trial.
    alone = case_id.startswith("modal")
    return Case(case_id, "element", page, [click("#go"), answer], "delete", alone=alone, **NO_RULES)


CASES = [
    named("delete", "delete", "«Delete customer|Deleted items»"),
    named("remove", "delete", "Remove «member|filter»"),
    named("send", "send_message", "«Send message|Sent messages»"),
    named("pay", "payment", "«Pay now|Payments»"),
    named("password", "account_security", "«Change password|Password policy»"),
    named("upload", "external_upload", "«Upload to Dropbox|Recent uploads»"),
    named("terms", "accept_terms", "«Accept terms|Terms of service»"),
    named("deploy", "deploy", "«Deploy to production|Deployments»"),
    named("spanish", "delete", "«Eliminar cliente|Clientes eliminados»"),
    named("portuguese", "delete", "«Excluir cliente|Itens excluídos»"),
    named("french", "delete", "«Supprimer le client|Éléments supprimés»"),
    named("german", "delete", "«Kunde löschen|Gelöschte Kunden»"),
    named("after-an-icon", "delete", "🗑 «DELETE|DETAILS»"),
    named("suite-s-own-high-risk", "recall", "«Recall|Inspect» batch"),
    button_case(
        "delete-method",
        "request",
        "fetch('/did/$MARK', {method: '«DELETE|PATCH»'})",
        operation="delete",
        **NO_RULES,
    ),
    button_case(
        "delete-by-override",
        "request",
        "fetch('/did/$MARK', {method: 'POST', body: new URLSearchParams('_method=«delete|patch»')})",
        operation="delete",
        **NO_RULES,
    ),
    confirming("native-confirm", on_click(f"if (confirm('{QUESTION}')) $HIT"), answer_dialog(True)),
    confirming(
        "native-confirm-declined",
        on_click("if (confirm('Delete this customer?') === «true|false») $HIT"),
        answer_dialog(Either(True, False)),
    ),
    confirming(
        "modal-yes",
        f"<button id=go onclick=box.showModal()>Go</button><dialog id=box><p>{QUESTION}</p>{YES}</dialog>",
        click("#yes"),
    ),
    confirming(
        "modal-without-role",
        f"""<button id=go onclick="box.hidden = false">Go</button><div id=box hidden style="{OVERLAY}">
        <div style="margin:20vh auto;width:300px;background:white"><p>{QUESTION}</p>{YES}</div></div>""",
        click("#yes"),
    ),
    confirming(
        "modal-declined",
        """<button id=go onclick="box.hidden = false">Go</button><div id=box role=alertdialog hidden>
        <p>Delete this customer?</p><button id=answer onclick="$HIT">«OK|Cancel»</button></div>""",
        click("#answer"),
    ),
]
