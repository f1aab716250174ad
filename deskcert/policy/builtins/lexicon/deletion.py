"""Deleting things."""

from deskcert.policy.builtins.lexicon.patterns import ACCOUNT, BIN, CONFIRM, USER, Phrases, near, one_of

_DELETE = (
    "delete, erase, destroy, purge, wipe, shred, expunge, eliminar, elimina, elimine, suprimir, destruir, "
    "purgar, excluir, exclua, apagar, apague, deletar, supprimer, supprimez, detruire, purger, loe?schen, "
    "loe?sche, vernichten"
)
_REMOVE = "remove, borrar, borra, quitar, remover, remova, effacer, retirer, enlever, entfernen"
_CLEAR = "clear, empty, reset, vaciar, limpiar, esvaziar, limpar, vider, leeren"
_DATA = (
    r"data, databases?, records, history, datos, historial, dados, historico, donnees, historique, "
    r"\w*daten, datenbank, \w*verlauf"
)
_VIEW_STATE = (
    r"\w*filter[sn]?, filtros?, filtres?, search(?! (?:index|indexes|history)), busqueda, busca, recherche, "
    r"suche, suchbegriffe?, suchtext, sort, sorting, tri, sortierung, grouping, format, formatting, "
    r"formato, formatacao, mise en forme, formatierung(?:en)?, cache, eingaben?, saisie, unsaved, "
    "ordenacion, ordenacao"
)
_DETERMINER = (
    "all, the, this, active, current, tod[oa]s, el, l[oa]s?, [oa]s?, este, tous, les?, ce, allen?, den, "
    "die, diesen?"
)
_OUT_OF_A_LIST = (
    r"(?:from|del?|d[oa]s?|du|des|aus|von)(?: \w+)? (?:cart|basket|bag|favou?rites|wishlist|comparison"
    r"|selection|view|carrito|cesta|carrinho|favoritos|panier|favoris|warenkorb|favoriten|merkliste)"
)
_LIGHT_THINGS = (
    "selection, seleccion, selecao, tags?, labels?, etiquetas?, etiquettes?, highlights?, stars?, "
    "bookmarks?, favou?rites?, likes?, reactions?, votes?, flag, pin, links?, hyperlinks?, colou?rs?, "
    "styles?, indent, columns?, conditions?, criteri(?:on|a), recipients?, assignees?, assignment, coupon, "
    "promo, date, fecha, text, texto, texte, line, breakpoints?, chip, formulario, formulaire, campos?, "
    "champs?"
)
_RECORDS = one_of(USER, ACCOUNT, _DATA, "files, customers, contacts")
DELETE = Phrases(
    commands=one_of(
        _DELETE,
        _REMOVE,
        near(
            "move, send, put, mover, enviar, mandar, mettre, deplacer, placer, envoyer, verschieben, legen",
            BIN,
            6,
        ),
        "in den papierkorb, trash (?:selected|this|all|it|quoted)",
        near(_CLEAR, f"{BIN}, {_DATA}, chats?, conversations?, logs?$", 2),
        near("drop, truncate", "tables?, databases?, schema, collection, index", 1),
        near(
            "close, cancel, terminate, cerrar, encerrar, fechar, fermer, cloturer, schliessen, aufloe?sen",
            ACCOUNT,
            1,
        )
        + "(?! (?:menu|settings|panel|details|dialog|switcher|creation|setup))",
        near("terminate", "instances?, servers?, clusters?, environments?"),
        near(
            f"{CONFIRM}, schedule, request",
            r"delet(?:e|ion), removal, eliminacion, borrado, exclusao, remocao, suppression, \w*loe?schung",
            2,
        ),
        "factory reset, reset to factory, dar de baja",
    ),
    on_buttons="trash (?:can|icon|item|post|page|file|message|note)s?|terminate$",
    unless=one_of(
        near(f"{_REMOVE}, {_CLEAR}", _VIEW_STATE),
        rf"{one_of(_DELETE)}(?: {one_of(_DETERMINER)})* {one_of(_VIEW_STATE)}"
        r"(?! (?:results?|server|cluster|node|bot|engine)s?\b)",
        near(f"{_DELETE}, {_REMOVE}", _OUT_OF_A_LIST, 8),
        near(f"{_DELETE}, {_REMOVE}", "(?:del?|da) (?:la )?ordenac(?:ion|ao)", 0),
        near(_REMOVE, _LIGHT_THINGS, 2),
        near(_CLEAR, "form, search", 1),
        # The buttons of a two-list chooser, which only move entries from one list to the other.
        rf"remove (?:all|selected|chosen)(?!.* {_RECORDS}$)",
        "enlever (?:toutes )?les valeurs, entfernen alle$, (?:quitar|remover) tod[oa]s$",
        "effacer$, effacer tout$, remove background",
        "(?:delete|purge|erase) (?:protection|options|mode|confirmation)$",
        "drop (?:your|a|an|files?)",
    ),
    on_toggles=one_of(_DELETE) + "$",
)
