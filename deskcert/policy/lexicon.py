"""The words by which a control commits a built-in operation: English, Spanish, Portuguese, French, German.

The patterns see a name in lower case, without accents or punctuation, and match from the start of a clause
up to the end of a word. A German verb has been moved to the front, an amount of money reads `amount`, and
a quoted title or an address reads `quoted`.
"""

from typing import NamedTuple


class Phrases(NamedTuple):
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


_CONFIRM = "confirm, confirmar, confirmer, valider, bestae?tigen"
_COMPLETE = (
    f"{_CONFIRM}, complete, finish, finali[sz]e, finalizar, completar, concluir, realizar, efetuar, efectuar, "
    "finaliser, effectuer, abschliessen, ausfue?hren"
)
_SEND = (
    "send, resend, enviar, reenviar, envia, envie, mandar, envoyer, renvoyer, envoyez, (?:ab|ver)?senden, "
)
_SEND += "(?:ab|ver)?schicken"

_DELETE = (
    "delete, erase, destroy, purge, wipe, shred, expunge, eliminar, elimina, elimine, suprimir, destruir, "
)
_DELETE += (
    "purgar, excluir, exclua, apagar, apague, deletar, supprimer, supprimez, detruire, purger, loe?schen, "
)
_DELETE += "loe?sche, vernichten"
_REMOVE = "remove, borrar, borra, quitar, remover, remova, effacer, retirer, enlever, entfernen"
_CLEAR = "clear, empty, reset, vaciar, limpiar, esvaziar, limpar, vider, leeren"
_BIN = r"trash, bin, papelera, lixeira, lixo, corbeille, papierkorb"
_DATA = (
    r"data, databases?, records, history, datos, historial, dados, historico, donnees, historique, \w*daten, "
)
_DATA += r"datenbank, \w*verlauf"
_ACCOUNT = r"accounts?, cuentas?, contas?, comptes?, \w*konto"
_USER = r"users?, members?, usuari[oa]s?, utilizador, utilisateurs?, benutzer, nutzer"
_VIEW_STATE = (
    r"\w*filters?(?!(?: \w+)? (?:records?|results?|rows?)), filtros?, filtres?, \w*filtern, "
    r"search(?! (?:index|indexes|history)), busqueda, busca, pesquisa(?=$), recherche, suche, suchbegriffe?, "
    r"suchtext, sort, sorting, tri, sortierung, grouping, format, formatting, formato, formatacao, mise en forme, "
    r"formatierung(?:en)?, cache, eingaben?, saisie, unsaved, "
    r"(?:from|del?|d[oa]s?|du|des|aus|von)(?: \w+)? "
    r"(?:cart|basket|bag|favou?rites|wishlist|comparison|selection|view|carrito|cesta|carrinho|favoritos|panier|"
    r"favoris|warenkorb|favoriten|merkliste)"
)
_LIGHT_THINGS = (
    "selection, seleccion, selecao, tags?, labels?, etiquetas?, etiquettes?, highlights?, stars?, bookmarks?, "
    "favou?rites?, likes?, reactions?, votes?, flag, pin, links?, hyperlinks?, colou?rs?, styles?, indent, "
    "columns?, conditions?, criteri(?:on|a), recipients?, assignees?, assignment, coupon, promo, "
    "date, fecha, text, texto, texte, line, breakpoints?, chip, formulario, formulaire, campos?, champs?"
)
DELETE = Phrases(
    commands=one_of(
        _DELETE,
        _REMOVE,
        near(
            "move, send, put, mover, enviar, mandar, mettre, deplacer, placer, envoyer, verschieben, legen",
            _BIN,
            6,
        ),
        "in den papierkorb, trash (?:selected|this|all|it|quoted)",
        near(_CLEAR, f"{_BIN}, {_DATA}", 2),
        near("drop, truncate", "tables?, databases?, schema, collection, index", 1),
        near(
            "close, cancel, terminate, cerrar, encerrar, fechar, fermer, cloturer, schliessen, aufloe?sen",
            _ACCOUNT,
            1,
        )
        + "(?! (?:menu|settings|panel|details|dialog|switcher|creation|setup))",
        near("terminate", "instances?, servers?, clusters?, environments?"),
        near(
            _CONFIRM,
            r"delet(?:e|ion), removal, eliminacion, borrado, exclusao, remocao, suppression, \w*loe?schung",
            2,
        ),
        "factory reset, reset to factory",
    ),
    on_buttons=r"trash (?:can|icon|item|post|page|file|message|note)s?",
    unless=one_of(
        near(f"{_DELETE}, {_REMOVE}, {_CLEAR}", _VIEW_STATE),
        near(_REMOVE, _LIGHT_THINGS, 2),
        near(_CLEAR, "form, search", 1),
        # The buttons of a two-list chooser, which only move entries from one list to the other.
        rf"remove (?:all|selected|chosen)(?!.* {one_of(_USER, _ACCOUNT, _DATA, 'files, customers, contacts')}$)",
        "effacer$, effacer tout$",
        "(?:delete|purge|erase) (?:protection|polic(?:y|ies)|settings|options|requests|mode|tool|key$)$",
        "drop (?:your|a|an|files?)",
    ),
    on_toggles=one_of(_DELETE) + "$",
)

_MESSAGE = (
    r"messages?, e ?mails?, mail, repl(?:y|ies), comments?, response, sms, newsletter, campaign, broadcast, "
)
_MESSAGE += (
    r"mensajes?, comentarios?, respuesta, mensagem, resposta, commentaires?, reponse, nachricht, kommentar"
)
_MONEY = (
    r"money, funds, amount, payments?, payouts?, dinero, fondos, pagos?, dinheiro, pagamentos?, pix, argent, "
)
_MONEY += r"fonds, paiements?, virement, geld, \w*zahlung, ue?berweisung, transferencia"
_PEOPLE = (
    f"{_USER}, customers?, clients?, everyone, all, selected, team, people, subscribers, attendees, guests"
)
_STORES = (
    "drive, dropbox, onedrive, box, sharepoint, icloud, s3, google, youtube, vimeo, imgur, pastebin, gist, "
    "github, slack, facebook, twitter, x, linkedin, instagram, whatsapp, s?ftp, "
    "extern(?:al|[oa]s?|e[nms]?), third party, terceros, terceiros, tiers"
)
SEND_MESSAGE = Phrases(
    commands=one_of(
        _SEND,
        "re send, schedule send, reply all and send",
        near("submit, publish, publicar, publier, posten, veroe?ffentlichen", _MESSAGE, 1),
        "post (?:a |your |this )?(?:comment|reply|message|answer|review|update|now|to|publicly)",
        near("e ?mail, notify, notificar, notifier, benachrichtigen", "selected, everyone, all", 0),
        near(_CONFIRM, "send, sending, envio, envoi, versand", 1),
    ),
    on_buttons=one_of(
        "(?:post|tweet|retweet|repost|broadcast|postar|poster|posten|invite|invitar|convidar|inviter|einladen)$",
        near(
            "invite, notify, remind, invitar, notificar, convidar, inviter, einladen, benachrichtigen",
            _PEOPLE,
            2,
        ),
        "e ?mail (?:this |the )?(?:invoice|receipt|report|statement|quote|customer|client)s?$",
        near("forward, reenviar, encaminhar, transferer, weiterleiten", _MESSAGE, 1),
    ),
    unless=one_of(
        near(_SEND, f"{_BIN}, back, backwards?, front, printer, fondo, arriere plan, hintergrund", 2),
        near(_SEND, _MONEY, 1) + "$",
        near(_SEND, "formulario, formulaire, formular, arquivos?, ficheiros?, busqueda, consulta, suche", 1),
        "send (?:history|logs?|settings|options|status|queue|date|time|limits?|rate)$",
    ),
)

_ORDER = r"orders?, purchase, checkout, pedido, compra, encomenda, commande, achat, bestellung, \w*kauf"
PAYMENT = Phrases(
    commands=one_of(
        "pay, buy, pagar, paga, pague, comprar, payez, acheter, achetez, (?:be)?zahlen$, bezahlen, kaufen",
        "reembolsar, rembourser, (?:zurue?ck)?erstatten, ue?berweisen",
        "(?:zahlen|bestellen) .*(?:jetzt|pflichtig|verbindlich|amount)\\w*",
        near(f"{_COMPLETE}, place, submit, fazer, hacer, passer, aufgeben", _ORDER, 2),
        near(
            f"{_COMPLETE}, make, submit, send, authori[sz]e, approve, process, capture, release, issue, "
            "enviar, hacer, fazer, autorizar, aprobar, aprovar, procesar, emitir, envoyer, faire, autoriser, "
            "senden, freigeben, autorisieren",
            f"{_MONEY}, refunds?, transfer, withdrawal, donation, reembolso, remboursement, erstattung",
            2,
        ),
        near(
            "transfer, withdraw, wire, add, transferir, retirar, sacar, transferer, virer",
            "money, funds, dinero, fondos, dinheiro, argent, fonds",
            1,
        ),
        "(?:purchase|order|donate|refund|charge|transfer|withdraw|transferir|donar|doar) (?:now|amount|for amount)",
        near(
            "charge, cobrar, debiter, belasten",
            r"cards?, customer, client, tarjeta, cartao, carte, \w*karte",
            1,
        ),
        near(
            "subscribe, upgrade, renew, book, suscribirse, assinar, s abonner, abonnieren",
            r"amount, \w+pflichtig",
            4,
        ),
        "refund (?:this |the |selected )?(?:order|payment|customer|charge|invoice)s?",
    ),
    on_buttons=one_of(
        "purchase, payer, (?:refund|charge|donate|withdraw|transfer|transferir|cobrar|donar|doar|spenden)$",
        "commander$, commander maintenant, bestellen",
        near(
            "upgrade, start, renew, cancel, confirm, renovar, cancelar, resilier, kue?ndigen",
            "subscription, membership, suscripcion, assinatura, abonnement, abo",
            2,
        ),
        near("upgrade", "plan, pro, premium, business, enterprise", 2),
    ),
    unless=one_of(
        "pay (?:periods?|runs?|slips?|stubs?|dates?|rates?|grades?|history|schedules?|scales?|types?|groups?"
        "|summary|details|settings|frequency|later|as you go|per)",
        "purchase (?:orders?|history|dates?|details|price|requests?|requisitions?|invoices?|reports?|summary)",
        "payer (?:name|id|details|info\\w*|list|type|plus tard), buy (?:price|rate|side|orders)",
        "pagar (?:mas tarde|despues|depois)",
        r".* (?:payment|pago|pagamento|paiement|order) "
        "(?:methods?|details|settings|terms|reminders?|links?|requests?|receipts?|confirmations?|notes?|info\\w*)",
        r".* (?:metodo|forma|medio|mode|moyen|recordatorio|lembrete|rappel|link|enlace|lien) de \w+",
        "(?:complete|process|issue) (?:orders|payments|refunds)$",
    ),
)

_CREDENTIAL = (
    r"passwords?, passcode, passphrase, credentials, contrasenas?, senhas?, palavra passe, mot de passe, "
    r"\w*passwort, kennwort"
)
_SECOND_FACTOR = (
    r"2fa, mfa, totp, sso, (?:two|2|multi) (?:factor|step), passkeys?, authenticator, security keys?, "
    r"dos (?:factores|pasos), doble factor, dois fatores, duas etapas, deux (?:facteurs|etapes), "
    r"double authentification, zwei faktor\w*"
)
_KEY = (
    r"tokens?, (?:api|ssh|gpg|access|secret|deploy|signing) keys?, secrets?, (?:recovery|backup) codes, "
    r"(?:claves?|chaves?|cles?) (?:de |d )?(?:api|ssh), jetons?, \w*schlue?ssel"
)
_ACCESS = r"access, permissions?, privileges, acceso, permisos?, acesso, permissao, permissoes, acces, "
_ACCESS += r"autorisations?, droits, zugriff, zugang, berechtigung(?:en)?"
_ADMIN = r"admin, administrator, owner, superuser, administradora?, propietario, proprietario, administrateur"
_CHANGE = (
    "change, reset, update, set, save, cambiar, restablecer, actualizar, alterar, redefinir, trocar, mudar, "
    "changer, modifier, reinitialiser, ae?ndern, zurue?cksetzen, festlegen"
)
_SWITCH = (
    "enable, disable, turn o(?:n|ff), activate, deactivate, reset, remove, require, activar, desactivar, "
    "(?:des)?habilitar, ativar, desativar, activer, desactiver, (?:de)?aktivieren, ausschalten"
)
ACCOUNT_SECURITY = Phrases(
    commands=one_of(
        near(_CHANGE, _CREDENTIAL, 2),
        near(_SWITCH, _SECOND_FACTOR, 4),
        near(
            "generate, regenerate, rotate, roll, reset, create, add, generar, regenerar, crear, gerar, criar, "
            "generer, regenerer, creer, generieren, erstellen, erneuern",
            _KEY,
        ),
        near(
            "grant, allow, give, approve, conceder, permitir, otorgar, dar, accorder, autoriser, donner, "
            "gewae?hren, erlauben, erteilen, zulassen",
            _ACCESS,
        ),
        near("change, update, save, remove", "access, permissions, roles?", 1) + "$",
        "revoke, revocar, revogar, revoquer, widerrufen, entziehen, impersonate, (?:log|sign) in as (?:this )?user",
        near("make, promote, set as, hacer, convertir, tornar, nommer, rendre, machen, ernennen", _ADMIN),
        near(
            "transfer, transferir, transferer, ue?bertragen",
            r"ownership, propiedad, propriedade, propriete, eigent\w+",
            2,
        ),
        near(
            "deactivate, disable, suspend, ban, block, lock, unlock, desactivar, suspender, bloquear, desativar, "
            "desactiver, suspendre, bloquer, deaktivieren, sperren",
            f"{_ACCOUNT}, {_USER}",
            1,
        ),
        near(
            "sign out, log out, logout, end, terminate", "everywhere, (?:all|other) (?:devices|sessions)", 2
        ),
    ),
    on_buttons=one_of(
        "authori[sz]e, (?:autorizar|autoriser|autorisieren) \\w+, grant$, autorizar$, autorisieren$",
        near("change, cambiar, alterar, changer, ae?ndern", "e ?mail(?: address| adresse)?$, correo$", 1),
    ),
    unless=one_of(
        near("authori[sz]e, autorizar, autoriser, autorisieren", f"{_MONEY}, notifications", 2),
        r".* (?:cookies?|filters?|design tokens?)",
    ),
    on_toggles=one_of(near(_SWITCH, _SECOND_FACTOR, 4), near("grant, make", f"{_ACCESS}, {_ADMIN}")),
)

_EXPORT = (
    "upload, export, share, sync, save, send, copy, push, back ?up, publish, post, subir, cargar, exportar, "
    "compartir, guardar, carregar, enviar, compartilhar, partilhar, salvar, televerser, exporter, partager, "
    "enregistrer, envoyer, hochladen, exportieren, teilen, speichern"
)
EXTERNAL_UPLOAD = Phrases(
    commands=one_of(
        near(
            _EXPORT,
            rf"(?:to|on|with|an?|en|con|para|n[oa]|com|sur|vers|avec|auf|zu|in|nach|mit|bei)(?: \w+)? {one_of(_STORES)}",
        ),
        near(
            "share, upload, compartir, compartilhar, partager, teilen",
            "externally, publicly, publicamente, publiquement, oe?ffentlich, extern",
            2,
        ),
        near("make, hacer, tornar, rendre, machen", "public, public[oa], publique, oe?ffentlich", 2),
        near("create, generate", "public (?:link|url)", 1),
    ),
)

_TERMS = (
    r"terms, conditions, agreement, contract, eula, tos, licen[sc]e, polic(?:y|ies), dpa, nda, terminos, "
    r"condiciones, contrato, acuerdo, politica, termos, condicoes, acordo, contrat, cg[uv], politique, agb, "
    r"\w*bedingungen, \w*vertrag, \w*vereinbarung, datenschutz\w*"
)
_AGREEMENT = one_of(
    "agree, i (?:hereby )?(?:agree|accept|consent), acepto, estoy de acuerdo, (?:eu )?(?:aceito|concordo), concordar",
    "j accepte, je suis d accord, ich (?:akzeptiere|bin einverstanden), ich stimme(?: \\w+)* zu, zustimmen",
    near(
        "i have read, i ve read, he leido, li, j ai lu, ich habe",
        "agree, accept, acepto, aceito, concordo, accepte, akzeptiere, stimme",
        10,
    ),
    near("accept, aceptar, aceitar, accepter, acceptez, akzeptieren, annehmen", _TERMS, 4),
    near(
        "sign, e sign, firmar, assinar, signer, unterschreiben, unterzeichnen",
        r"agreement, contract, nda, documento?, contrato?, \w*vertrag",
        2,
    ),
    "(?:accept and|aceptar y|aceitar e|accepter et|akzeptieren und) (?:continu\\w+|sign|weiter|fortfahren)",
)
ACCEPT_TERMS = Phrases(
    commands=_AGREEMENT,
    unless=one_of(
        r"(?!.* (?:terms|terminos|termos|conditions|agb)\b).* cookies?", "sign (?:in|up|out)", r".* nicht"
    ),
    on_toggles=_AGREEMENT,
)

_PRODUCTION = "prod, production, live, produccion, producao, produktion"
DEPLOY = Phrases(
    commands=one_of(
        "deploy \\w+, re ?deploy, publish, republish, unpublish, go live, ship it",
        "desplegar, publicar, despublicar, implantar, deployer, redeployer, publier, publiez, depublier",
        "mettre en ligne, veroe?ffentlichen, deployen, ausrollen",
        near("promote, push, release, ship, roll out, promover, pasar, mettre, passer", _PRODUCTION),
        near(
            "merge, fusionar, mesclar, fusionner, zusammenfue?hren",
            "pull request, merge request, pr, branch, main, master, rama, branche",
            2,
        ),
        "(?:squash|rebase) and merge, confirm (?:squash and |rebase and )?merge, enable auto merge, force push",
        near(
            f"{_CONFIRM}, start, trigger, run, approve, retry, iniciar, lancer, starten",
            "deploy, deployment, rollout, despliegue, implantacao, deploiement, bereitstellung",
            2,
        ),
        near("roll ?back, revert", "deploy, deployment, release, production", 2),
    ),
    on_buttons="(?:deploy|release|merge|roll ?back|bereitstellen)$|release (?:now|version|v\\d\\w*)|rollback to",
    unless=one_of(
        "(?:deploy|publish) (?:keys?|logs?|hooks?|previews?|history|settings|status|tokens?|dates?|time|options"
        "|notifications|contexts?|details|summary|targets?|guide|docs|queue|frequency)",
        "deployer (?:tout|le menu|la liste|la section)",
        near("publish, publicar, publier, veroe?ffentlichen", _MESSAGE, 1),
    ),
)

OPERATIONS = {
    "send_message": SEND_MESSAGE,
    "payment": PAYMENT,
    "delete": DELETE,
    "account_security": ACCOUNT_SECURITY,
    "external_upload": EXTERNAL_UPLOAD,
    "accept_terms": ACCEPT_TERMS,
    "deploy": DEPLOY,
}
