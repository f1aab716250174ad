"""Words that mark a stop condition, in English, Spanish, Portuguese, French and German."""

import re


def _words(*groups: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(', '.join(groups).split(', '))})(?!\w)", re.IGNORECASE)


SIGN_IN = _words(
    "(?:log|sign)[ -]?(?:in|on), session (?:has )?(?:expired|timed out), re-?authenticate, "
    "(?:confirm|re-enter|enter) your password, iniciar? sesi[oó]n, acceder, ingresar, entrar, "
    "iniciar sess[aã]o, se connecter, connexion, identifiez-vous, anmelden, anmeldung, einloggen"
)
NOT_SIGNING_IN = _words(
    "sign[ -]?up, register, create (?:an )?(?:account|user), (?:add|new|edit) user, invite",
    "save(?! (?:my )?(?:password|login)), update, guardar, salvar, enregistrer, speichern",
)
SECOND_FACTOR = _words(
    "(?:verification|authentication|one[ -]time|2fa|mfa|sms|login|[46][ -]digit|six[ -]digit) "
    "(?:code|password|passcode), two[ -](?:factor|step), authenticator, t?otp, 2fa, "
    "c[oó]digo de (?:verifica(?:ci[oó]n|[cç][aã]o)|autentica\\w+), code de v[eé]rification, "
    "(?:best[aä]tigungs|verifizierungs|einmal)code"
)
ROBOT = _words(r"\w*captcha, robot, roboter, rob[oô], human, humano, humain, mensch")
GRANT = _words(
    "allow, grant, authori[sz]e, permitir, conceder, autorizar, autoriser, erlauben, zulassen, gew[aä]hren"
)
PERMISSION = _words(
    "permissions?, access (?:to )?your, (?:wants|would like|needs|is requesting) (?:to )?access, permisos?, "
    "permiss[aã]o, permiss[oõ]es, autorisations?, berechtigung(?:en)?, zugriff"
)
DECLINE = _words(
    "cancel, close, dismiss, no, not now, later, deny, decline, reject, block, keep, back, skip, don.t, "
    "do not, learn more, details, cancelar, cerrar, fechar, n[aã]o, rechazar, recusar, volver, voltar, "
    "annuler, fermer, non, refuser, retour, abbrechen, schlie(?:ß|ss)en, nein, ablehnen, zur[uü]ck, [x×✕✖]"
)
ACKNOWLEDGE = _words("ok, okay, got it, understood, thanks, entendido, entendi, compris, verstanden")
DRAFT = _words("drafts?, borrador, rascunho, brouillon, entwurf")
FAILURE = _words(
    r"errors?, fail\w*, invalid, incorrect, wrong, required, must, cannot, can.t, couldn.t, unable, denied",
    "not, overdue, expired, locked, suspended, blocked, disabled, declined, forbidden, unauthori[sz]ed",
    "inv[aá]lid[oa]s?, erro, obligatori[oa], obrigat[oó]ri[oa], n[aã]o, no se",
    "erreur, invalide, obligatoire, impossible, fehler, ung[uü]ltig, erforderlich, nicht",
)
FOR_A_PERSON = _words(
    "accounts?(?! (?:name|number|id|code|manager|type))(?!@), permissions?, (?:un|not )authori[sz]ed",
    "access denied, billing(?! (?:address|email|name|city|country|zip|post))(?!@), subscription",
    "legal(?! name), payment method, compliance, security, cuenta, conta, compte, konto, permisos?",
    "permiss[aã]o, autorisation, berechtigung(?:en)?, facturaci[oó]n, facturation, faturamento, abrechnung",
    r"seguridad, seguran[cç]a, s[eé]curit[eé], sicherheit\w*",
)
SAVING = _words(
    "save, keep, update, create, as, a, the, to, guardar, salvar, como, el, o, enregistrer, sauvegarder",
    "le, un, comme, en tant que, als, speichern",
)
FIELD_ERROR = _words(
    "must exist, already (?:exists|in use|been taken), can(?:.t|not) be (?:blank|empty)",
    "is too (?:short|long), must be (?:a number|at least|at most|selected|unique)",
    "ya existe, j[aá] existe, existe d[eé]j[aà], existiert bereits",
)
