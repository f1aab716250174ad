"""How the lexicon is written, and the words that several operations share."""

from typing import NamedTuple


class Phrases(NamedTuple):
    """The wordings that commit one built-in operation, as regular expressions."""

    commands: str
    """Can only be read as an order."""
    on_buttons: str = ""
    """An order on a button, but a noun or the name of a page on a link."""
    unless: str = ""
    """Starts like one of those, and does something else."""
    on_toggles: str = ""
    """Also committed by ticking a box."""


def one_of(*groups: str) -> str:
    """An alternation of patterns that are separated by commas."""
    return "(?:" + "|".join(part for group in groups for part in group.split(", ")) + ")"


def near(verbs: str, objects: str, gap: int = 3) -> str:
    """One of the verbs with one of the objects at most `gap` words later."""
    return rf"{one_of(verbs)}(?: \w+){{0,{gap}}} {one_of(objects)}"


CONFIRM = "confirm, confirmar, confirmer, valider, bestae?tigen"
SEND = (
    "send, resend, enviar, reenviar, envia, envie, mandar, envoyer, renvoyer, envoyez, (?:ab|ver)?senden, "
    "(?:ab|ver)?schicken"
)
BIN = r"trash, bin, papelera, lixeira, lixo, corbeille, papierkorb"
ACCOUNT = r"accounts?, cuentas?, contas?, comptes?, \w*konto"
USER = r"users?, members?, usuari[oa]s?, utilizador, utilisateurs?, benutzer, nutzer"
MESSAGE = (
    "messages?, e ?mails?, mail, repl(?:y|ies), comments?, response, sms, newsletter, campaign, broadcast, "
    "mensajes?, comentarios?, respuesta, mensagem, resposta, commentaires?, reponse, nachricht, kommentar"
)
MONEY = (
    r"money, funds, amount, payments?, payouts?, dinero, fondos, pagos?, dinheiro, pagamentos?, pix, "
    r"argent, fonds, paiements?, virement, geld, \w*zahlung, ue?berweisung, transferencia"
)
