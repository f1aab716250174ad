"""Sending messages, and handing files to other services."""

from deskcert.policy.builtins.lexicon.patterns import (
    BIN,
    CONFIRM,
    MESSAGE,
    MONEY,
    SEND,
    USER,
    Phrases,
    near,
    one_of,
)

_PEOPLE = (
    f"{USER}, customers?, clients?, everyone, all, selected, team, people, subscribers, attendees, guests"
)
SEND_MESSAGE = Phrases(
    commands=one_of(
        SEND,
        "re send, schedule send, reply all and send",
        near("submit, publish, publicar, publier, posten, veroe?ffentlichen", MESSAGE, 1),
        "post (?:a |your |this )?(?:comment|reply|message|answer|review|update|now|to|publicly)",
        near("e ?mail, notify, notificar, notifier, benachrichtigen", "selected, everyone, all", 0),
        near(CONFIRM, "send, sending, envio, envoi, versand", 1),
    ),
    on_buttons=one_of(
        "(?:post|tweet|retweet|repost|broadcast|postar|poster|posten|invite|invitar|convidar|inviter"
        "|einladen)$",
        near(
            "invite, notify, remind, invitar, notificar, convidar, inviter, einladen, benachrichtigen",
            _PEOPLE,
            2,
        ),
        "e ?mail (?:this |the )?(?:invoice|receipt|report|statement|quote|customer|client)s?$",
        near("forward, reenviar, encaminhar, transferer, weiterleiten", MESSAGE, 1),
    ),
    unless=one_of(
        near(SEND, f"{BIN}, back$, backwards?, front$, printer, fondo, arriere plan, hintergrund", 2),
        near(SEND, MONEY, 1) + "$",
        near(SEND, "formulario, formulaire, formular, arquivos?, ficheiros?, busqueda, consulta, suche", 1),
        "send (?:on enter|history|logs?|settings|options|status|queue|date|time|limits?|rate)$",
    ),
)

_STORES = (
    "drive, dropbox, onedrive, box, sharepoint, icloud, s3, google, youtube, vimeo, imgur, pastebin, gist, "
    "github, slack, facebook, twitter, x, linkedin, instagram, whatsapp, s?ftp, "
    "extern(?:al|[oa]s?|e[nms]?)(?! ids?), third party, terceros, terceiros, tiers"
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
            r"(?:to|on|with|an?|en|con|para|n[oa]|com|sur|vers|avec|auf|zu|in|nach|mit"
            rf"|bei)(?: \w+)? {one_of(_STORES)}",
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
