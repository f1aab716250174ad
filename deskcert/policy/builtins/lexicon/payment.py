"""Moving money."""

from deskcert.policy.builtins.lexicon.patterns import CONFIRM, MONEY, Phrases, near, one_of

_COMPLETE = (
    f"{CONFIRM}, complete, finish, finali[sz]e, finalizar, completar, concluir, realizar, efetuar, "
    "efectuar, finaliser, effectuer, abschliessen, ausfue?hren"
)
_ORDER = r"orders?, purchase, checkout, pedido, compra, encomenda, commande, achat, bestellung, \w*kauf"
PAYMENT = Phrases(
    commands=one_of(
        "pay, buy, pagar, paga, pague, comprar, payez, acheter, achetez, (?:be)?zahlen$, bezahlen, kaufen",
        "(?:run|submit) payroll$, top up (?:now|amount|balance)",
        "reembolsar, rembourser, (?:zurue?ck)?erstatten, ue?berweisen",
        "(?:zahlen|bestellen) .*(?:jetzt|pflichtig|verbindlich|amount)\\w*",
        near(f"{_COMPLETE}, place, submit, fazer, hacer, passer, aufgeben", _ORDER, 2),
        near(
            f"{_COMPLETE}, make, submit, send, authori[sz]e, approve, process, capture, release, issue, "
            "enviar, hacer, fazer, autorizar, aprobar, aprovar, procesar, emitir, envoyer, faire, "
            "autoriser, senden, freigeben, autorisieren",
            f"{MONEY}, refunds?, transfer, withdrawal, donation, reembolso, remboursement, erstattung",
            2,
        ),
        near(
            "transfer, withdraw, wire, add, transferir, retirar, sacar, transferer, virer",
            "money, funds, dinero, fondos, dinheiro, argent, fonds",
            1,
        ),
        "(?:purchase|order|donate|refund|charge|transfer|withdraw|transferir|donar|doar) (?:now|amount"
        "|for amount)",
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
        "purchase (?:orders?|history|dates?|details|price|requests?|requisitions?|invoices?|reports?"
        "|summary)",
        "payer (?:name|id|details|info\\w*|list|type|plus tard), buy (?:price|rate|side|orders)",
        "pagar (?:mas tarde|despues|depois)",
        r".* (?:payment|pago|pagamento|paiement|order) "
        "(?:methods?|details|settings|terms|reminders?|links?|requests?|receipts?|confirmations?|notes?"
        "|info\\w*)",
        r".* (?:metodo|forma|medio|mode|moyen|recordatorio|lembrete|rappel|link|enlace|lien) de \w+",
        "(?:complete|process|issue) (?:orders|payments|refunds)$",
    ),
)
