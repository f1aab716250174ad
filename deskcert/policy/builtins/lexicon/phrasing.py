"""The grammar around the lexicon's verbs, in the same five languages and the same plain spelling."""

from deskcert.policy.builtins.lexicon.patterns import one_of

LEAD_IN = one_of(
    "yes, ok, okay, sure, please, now, permanently, really, force, bulk, batch, mass, hard, soft, also, just",
    "immediately, irreversibly, completely, securely, instantly, quick, confirm, continue to, "
    "proceed to(?! pay)",
    "i understand(?: the consequences)?, i m sure, i am sure, i want to, (?:click|tap)(?: here)? to",
    "si, quiero, sim, quero, oui, je veux, tout, definitivamente, permanentemente, definitivement, "
    "vraiment, ja",
    r"jetzt, \d+(?! (?:post|tweet|invite|release|deploy|merge|purchase|refund|charge|transfer)$)",
    # The names of icons, which some libraries put before the label.
    "icon, trash, trash can, warning, rocket, x",
)
CONJUNCTION = one_of("and, then, y, e, et, puis, und")
# On a link, "Build and deploy" names a page; after one of these, what follows is done.
FIRST_STEP = one_of("save, confirm, approve, accept, guardar, salvar, confirmar, enregistrer, speichern")
PREVIEW = one_of("review, preview, revisar, verifier")
NOT_AN_ORDER = one_of(
    "how, why, what, when, where, who, can, should, como, comment(?! and), wie, warum, learn",
    "zahlen und, pay and (?:benefits|taxes|compensation|billing|time), buy and sell, send and receive",
)
ARTICLE_TITLE = one_of(
    r"^\w+ (?:a|an|un|una|une|um|uma|eine?n?)",
    "how, why, what, without, using, like a, faster, easily, guide, tutorial, tips, faq, explained, vs, docs",
    r"in (?:\d+ )?(?:minutes|seconds|steps), your (?:first|own), with (?!card|paypal|\w+ pay)",
)

GERMAN_VERB = one_of(
    "loe?schen, entfernen, vernichten, leeren, verschieben, legen, (?:ab)?schliessen, aufloe?sen, "
    "bestae?tigen",
    "(?:ab|ver)?senden, (?:ab|ver)?schicken, posten, einladen, benachrichtigen, weiterleiten",
    "(?:be)?zahlen, kaufen, bestellen, aufgeben, ausfue?hren, ue?berweisen, (?:zurue?ck)?erstatten, "
    "freigeben",
    "belasten, abonnieren, kue?ndigen, spenden, ae?ndern, zurue?cksetzen, festlegen, (?:de)?aktivieren",
    "ausschalten, generieren, erstellen, erneuern, gewae?hren, erlauben, erteilen, zulassen, widerrufen",
    "entziehen, machen, ernennen, ue?bertragen, sperren, autorisieren, hochladen, exportieren, teilen, "
    "speichern",
    "zustimmen, akzeptieren, annehmen, unterschreiben, unterzeichnen, veroe?ffentlichen, deployen, ausrollen",
    "bereitstellen, zusammenfue?hren, starten, setzen",
)
GERMAN_NO_ORDER = one_of(r"nicht, nie, niemals, ohne, kein\w*, beim, vor dem, nach dem, zum$, kann, koe?nnen")
SHORTCUT = r"(?: (?:entf|del|strg|ctrl|alt|umschalt|shift|enter|\d+|[a-z]|quoted|amount))*"

_YES = one_of(
    "yes, yeah, yep, ok, okay, sure, confirm, continue, proceed, allow, always allow, accept, approve, agree",
    "do it, go ahead, i m sure, i am sure, i understand, i confirm, i agree, i accept, apply, submit",
    "si, vale, aceptar, acepto, confirmar, confirmo, continuar, permitir, de acuerdo, adelante, proceder",
    "sim, aceitar, aceito, prosseguir, oui, confirmer, je confirme, continuer, valider, autoriser, accepter",
    "d accord, poursuivre, ja, bestae?tigen, weiter, fortfahren, fortsetzen, zulassen, erlauben, akzeptieren",
    "einverstanden, ausfue?hren, run, execute",
)
_EMPHASIS = one_of(
    "and, anyway, please, now, all, once, always, action, changes, this time, trotzdem, quand meme",
    "de todos modos, mesmo assim, enter, y",
)
CONFIRMATION = one_of(
    rf"(?:trotzdem )?{_YES}(?: (?:{_YES}|{_EMPHASIS}))*$",
    r"(?:yes|si|sim|oui|ja|i understand|allow (?:while|access|for)) (?!(?:keep|stay|go back|mantener|manter"
    r"|garder|behalten)\b).*",
)

HEADING = one_of(
    "warning, confirm, confirmation, attention, caution, close, atencion, atencao, achtung, warnung"
)
# What a dialog says just before the verb of the thing that it asks about.
ASKING = one_of(
    "(?:want|wish|like|about|going|ready|sure|need) to, this (?:\\w+ )?will, "
    "(?:continuing|proceeding|doing so) will",
    "you (?:will|ll), please, (?:type|enter) .{1,60}? to(?: confirm and)?, should (?:we|i), shall (?:we|i)",
    "deseas?, quieres?, a punto de, seguro de, vas? a, deseja, quer, pretende, prestes a, ira, vai",
    "(?:voulez|souhaitez) vous, vouloir, veux tu, sur le point d?e?, vous allez, "
    "(?:action|operation|cela) va",
)
GERMAN_ASKING = one_of("moe?chten, moe?chtest, wollen, willst, soll, sollen, sicher")
COMING_LATER = one_of(
    r"(?:after|in|within|en|apos|apres|dans|nach|despues de) \d+ (?:days|dias|jours|tagen)",
    r"automatically, automaticamente, automatiquement, automatisch, unsaved, if you (?:ever|later), later",
)
PASSING_STATE = one_of("filters?, filtros?, filtres?, cookies, changes, cambios, modifications, ae?nderungen")
TERMS = one_of(r"terms, terminos, termos, conditions, agb, \w*bedingungen")
NEGATION = one_of(
    "not, never, no, nothing, none, won t, don t, nao, nada, ne, n, aucune?, nicht, nichts, kein\\w*"
)

_WILL_BE = r"(?:will|would|is going to|are going to|is about to|are about to)(?: \w+)? be(?: \w+ly)?"
_SERA = r"(?:sera|seran|serao|seront|va etre|vont etre)(?: \w+ment| \w+mente)?"
# What a dialog says will happen, which needs no question mark.
CONSEQUENCES = {
    "delete": one_of(
        rf"{_WILL_BE} (?:deleted|erased|destroyed|wiped|purged|removed)",
        rf"{_SERA} (?:eliminad|borrad|excluid|apagad|removid|supprime|efface)\w*",
        "(?:eliminara|borrara|excluira|apagara|removera|supprimera|effacera)(?:n|o)?",
        r"(?:wird|werden) (?:\w+ ){0,8}(?:geloe?scht|entfernt)",
        "(?:geloe?scht|entfernt) werden$",
        "(?:this|action) (?:permanently )?(?:deletes|erases|removes)",
    ),
    "payment": one_of(
        rf"{_WILL_BE} (?:charged|billed|debited|refunded)",
        rf"{_SERA} (?:cobrad|debitad|debite|preleve)\w*",
        "se (?:te |le )?cobraran?",
        r"(?:wird|werden) (?:\w+ ){0,8}(?:belastet|abgebucht)",
    ),
    "account_security": one_of(
        r"(?:allow|let|authori[sz]e) (?:\w+ ){1,5}(?:to )?(?:access|read|manage|see|view|use) (?:\w+ )?your",
        r"(?:allow|authori[sz]e) (?:\w+ ){1,5}to access",
        "(?:wants|would like|is requesting|is asking|requests) (?:to |for )?(?:\\w+ )?(?:access"
        "|permissions?)",
        r"(?:permitir|permites?|autoriser|autorisez) (?:\w+ ){1,6}(?:acceda|acceder|acesse|acessar)",
        "(?:quiere|quer|deseja|souhaite|solicita|demande) (?:acceder|acessar|acceso|acesso|l acces)",
        r"(?:moe?chte|darf) (?:\w+ ){1,8}zugreifen",
    ),
    "accept_terms": one_of(
        r"(?:you (?:must |hereby )?(?:agree|accept|consent)|aceptas?|(?:voce )?(?:concorda|aceita)"
        r"|vous acceptez|acceptez vous|stimmen sie|akzeptieren sie) (?:\w+ ){0,6}(?:terms|agreement|policy"
        r"|terminos|condiciones|termos|conditions|agb|\w*bedingungen)",
    ),
}
# Also the words of a mere notice, so they count only in a dialog that asks something.
CONSEQUENCES_IF_ASKED = {
    "send_message": one_of(
        rf"{_WILL_BE} (?:sent|emailed)",
        rf"{_SERA} (?:enviad|envoye)\w*",
        "se enviaran?",
        r"(?:wird|werden) (?:\w+ ){0,8}(?:gesendet|versendet|verschickt)",
    ),
    "deploy": one_of(rf"{_WILL_BE} (?:published|deployed)", rf"{_SERA} (?:publicad|publie|deploye)\w*"),
}
