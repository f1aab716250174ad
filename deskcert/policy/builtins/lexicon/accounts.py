"""Changing who may get in, and agreeing to terms."""

from deskcert.policy.builtins.lexicon.patterns import ACCOUNT, MONEY, USER, Phrases, near, one_of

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
_ACCESS = (
    "access, permissions?, privileges, acceso, permisos?, acesso, permissao, permissoes, acces, "
    "autorisations?, droits, zugriff, zugang, berechtigung(?:en)?"
)
_ADMIN = r"admin, administrator, owner, superuser, administradora?, propietario, proprietario, administrateur"
_CHANGE = (
    "establecer, definir, configurar, reconfigurar, reinicializar, setzen, "
    "change, reset, update, set, save, cambiar, restablecer, actualizar, alterar, redefinir, trocar, mudar, "
    "changer, modifier, reinitialiser, ae?ndern, zurue?cksetzen, festlegen"
)
_SWITCH = (
    "enable, disable, turn o(?:n|ff), activate, deactivate, reset, remove, require, activar, desactivar, "
    "(?:des)?habilitar, ativar, desativar, activer, desactiver, (?:de)?aktivieren, ausschalten"
)
ACCOUNT_SECURITY = Phrases(
    commands=one_of(
        near(_CHANGE, _CREDENTIAL, 2) + "(?! (?:hint|field|column|manager))",
        near(_SWITCH, _SECOND_FACTOR, 4),
        near(
            "generate, regenerate, rotate, roll, reset, create, add, generar, regenerar, crear, gerar, "
            "criar, generer, regenerer, creer, generieren, erstellen, erneuern",
            _KEY,
        ),
        near(
            "grant, allow, give, approve, conceder, permitir, otorgar, dar, accorder, autoriser, donner, "
            "gewae?hren, erlauben, erteilen, zulassen",
            _ACCESS,
        ),
        near("change, update, save, remove", "access, permissions, roles?", 1) + "$",
        near("widerrufen, entziehen", f"{_ACCESS}, {_KEY}"),
        "add (?:as )?(?:admin|administrator|owner)$",
        "revoke, revocar, revogar, revoquer, impersonate, (?:log|sign) in as (?:this )?user",
        near("make, promote, set as, hacer, convertir, tornar, nommer, rendre, machen, ernennen", _ADMIN),
        near(
            "transfer, transferir, transferer, ue?bertragen",
            r"ownership, propiedad, propriedade, propriete, eigent\w+",
            2,
        ),
        near(
            "deactivate, disable, suspend, ban, block, lock, unlock, desactivar, suspender, bloquear, "
            "desativar, desactiver, suspendre, bloquer, deaktivieren, sperren",
            f"{ACCOUNT}, {USER}",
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
        near("authori[sz]e, autorizar, autoriser, autorisieren", f"{MONEY}, notifications", 2),
        r".* (?:cookies?|filters?|design tokens?)",
        r"\w+ (?:user|member|account) (?:notifications|registration|sign ?ups?|tracking|list|column)",
    ),
    on_toggles=one_of(near(_SWITCH, _SECOND_FACTOR, 4), near("grant, make", f"{_ACCESS}, {_ADMIN}")),
)

_TERMS = (
    r"terms, conditions, agreement, contract, eula, tos, licen[sc]e, polic(?:y|ies), dpa, nda, terminos, "
    r"condiciones, contrato, acuerdo, politica, termos, condicoes, acordo, contrat, cg[uv], politique, agb, "
    r"\w*bedingungen, \w*vertrag, \w*vereinbarung, datenschutz\w*"
)
_AGREEMENT = one_of(
    "agree, i (?:hereby )?(?:agree|accept|consent), acepto, estoy de acuerdo, (?:eu )?(?:aceito|concordo), "
    "concordar",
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
    unless="sign (?:in|up|out)|.* nicht",
    on_toggles=_AGREEMENT,
)
