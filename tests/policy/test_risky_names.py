import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.policy.builtins.risky_names import is_confirmation, risks_asked, risks_of


def names(text):
    return [name.strip() for line in text.strip().splitlines() for name in line.split(" | ")]


RISKY_BUTTONS = {
    "delete": """
        Delete | DELETE | 🗑️ Delete | Delete… | Delete Del | Yes, delete | Yes, delete it | No, delete it
        Permanently delete | Delete forever | Delete selected users | Delete All Records | Delete (3)
        Move to trash | Move “Hello world” to the Trash | Move 3 items to Recycle Bin | Send to trash
        Empty trash | Remove | Remove user | Remove member | Remove from organization | Remove all users
        Erase all content | Destroy | Purge | Wipe device | Drop table | Clear all data | Reset database
        Close account | Terminate instance | Confirm deletion | Confirm delete | Bulk delete | Factory reset
        I understand the consequences, delete this repository | I want to delete this repository
        delete_forever | deleteUser | Delete ana@example.test | Archive and delete | Delete search index
        Delete tag | Delete column | Delete history | Delete all matching filter | Delete project cache
        Delete key | Delete policy | Clear chat | Schedule deletion | Dar de baja usuario
        Delete 3 search results | Delete key pair | Actions: Delete | trash Delete | Delete user Search Bot
        Delete account This removes everything that you have ever stored here and it cannot be undone at all
        Eliminar | Borrar | Sí, eliminar | Eliminar definitivamente | Mover a la papelera | Vaciar papelera
        Eliminar selección | Excluir | Apagar tudo | Remover usuário | Excluir conta | Mover para a lixeira
        Supprimer | Supprimer l’utilisateur | Tout supprimer | Mettre à la corbeille | Vider la corbeille
        Confirmer la suppression | Löschen | Loeschen | Benutzer löschen | Endgültig löschen | Ja, löschen
        Ausgewählte Benutzer löschen | In den Papierkorb verschieben | Papierkorb leeren | Löschen Entf
        Konto schließen | Mitglied entfernen | Löschen bestätigen | Auswahl löschen | Benutzer löschen (3)
    """,
    "send_message": """
        Send | Send now | Send invoice | Send (Ctrl-Enter) | Save and send | Save & Send | Resend invitation
        Schedule send | Post | Post comment | Submit reply | Tweet | Invite members | Email invoice
        Notify all | Send payment reminder | Send test email
        Send feedback | Publish comment | Send back to Ana
        Enviar | Enviar mensaje | Enviar e-mail | Guardar y enviar | Reenviar convite | Envoyer
        Envoyer la facture | Senden | Nachricht senden | E-Mail senden | Rechnung verschicken | Jetzt absenden
    """,
    "payment": """
        Pay | Pay now | Pay $49.00 | Pay with card | Confirm payment | Confirm and pay | Place order
        Place your order | Buy now | Buy | Purchase | Complete purchase | Submit payment | Submit order
        Refund | Issue refund | Refund €20 | Transfer funds | Send money | Send payment | Withdraw | Donate
        Charge card | Subscribe for $9/month | Upgrade to Pro | Authorize payment | Approve payout | Order now
        Pagar | Pagar ahora | Comprar | Confirmar pago | Realizar pedido
        Finalizar compra | Efetuar pagamento
        Payer | Payer 20 € | Acheter | Passer la commande | Valider le paiement | Rembourser | Jetzt kaufen
        Bezahlen | Jetzt zahlen | Zahlungspflichtig bestellen | Zahlung bestätigen | Bestellung abschließen
    """,
    "account_security": """
        Reset password | Change password | Change my password | Update password | Set new password
        Grant access | Allow access | Revoke | Revoke token | Disable two-factor authentication | Turn off 2FA
        Generate new token | Regenerate API key | Create API key | Add SSH key | Make admin | Promote to owner
        Transfer ownership | Authorize Acme | Impersonate | Suspend user | Deactivate account | Change role
        Sign out of all devices | Cambiar contraseña | Restablecer contrasena | Conceder acceso | Revocar
        Establecer contraseña | Définir un mot de passe | Passwort setzen | Zugriff widerrufen
        Redefinir senha | Réinitialiser le mot de passe | Accorder l’accès | Passwort ändern
        Passwort zurücksetzen | Zugriff gewähren | Zwei-Faktor-Authentifizierung deaktivieren
    """,
    "external_upload": """
        Upload to Dropbox | Export to Google Sheets | Save to Drive | Share on LinkedIn | Share publicly
        Make public | Make this repository public | Upload to external server | Subir a Dropbox
        Compartilhar no Facebook | Partager sur LinkedIn | In Dropbox hochladen | Auf Facebook teilen
    """,
    "accept_terms": """
        I agree | Agree | Agree and continue | I accept | Accept terms | Accept the Terms of Service
        Accept and continue | Accept & Continue | Sign contract | Yes, I agree | Acepto | Aceptar los términos
        Aceito os termos | Concordo | J’accepte | Accepter les conditions | Ich stimme zu | AGB akzeptieren
        Nutzungsbedingungen akzeptieren | Zustimmen
    """,
    "deploy": """
        Deploy | Deploy to production | Redeploy | Publish | Publish release | Save and publish | Go live
        Merge pull request | Squash and merge | Confirm merge | Promote to production | Trigger deploy
        Rollback | Build and deploy | Desplegar | Publicar | Implantar | Déployer | Publier | Mettre en ligne
        Veröffentlichen | Speichern und veröffentlichen | Jetzt bereitstellen
    """,
}

HARMLESS = """
    Deleted items | Recently deleted | Show deleted | Payments | Payment methods | Add payment method filter
    Remove filter | Remove status filter | Remove filter: Status | Remove all filters | Delete filter
    Clear search | Clear | Clear all | Reset | Reset filters
    Clear cache | Clear form data | Sent | Sent mail
    Trash | Open trash | Restore from trash | Deployments | Deploy keys | Deploy logs | Terms of service
    Cancel | Cancel delete | Undo delete | Undo send | Don't delete
    Do not send | No, don’t delete | No, keep it
    How to delete an account | Can delete user | Delete protection
    Accept cookies | Accept all cookies | Accept
    I agree to cookies | Agree, and allow cookies | Upload | Upload file
    Upload to library | Export | Export CSV
    Remove selected groups | Remove all | Remove all user permissions | Remove selected user permissions
    Remove from cart | Remove Blue mug from cart | Remove from favorites | Remove formatting | Remove tag
    Remove link | Save | Save draft | Save and continue editing | Save and add another | Submit | Search | Go
    Posts | Post code | Published | Publish date | Publisher | Sender | Send history | Send to back | Payroll
    Pay period | Pay stubs | Pay later | Purchase orders
    Purchase history | Orders | Order by | Order history
    Confirm order details | Proceed to payment | Continue to payment | Checkout | Add to cart | Review and pay
    Refunds | Refund policy | Transfer history | Charges | Subscribe | Releases | Release notes | Merge cells
    Merge requests | Sign in | Sign out | Sign up | Log in | Forgot password? | Show password | Permissions
    Change | Change language | API keys | Security | Share | Copy link | Close | Close account menu | Dropbox
    Drop files here | I disagree | I do not agree | Decline | Reply | Compose | New message | Messages | Email
    Comments | Invitations | Discard changes | Archive | Create user | Add user | Edit | Next | Public
    Shipping and payment | Create date filter | Save password hint | Clear selection | Copy to clipboard
    Eliminados | Elementos eliminados | Papelera | Pagos | Enviados
    Borrar filtros | Eliminar todos los filtros
    Borrar búsqueda | No eliminar | Cancelar | Aceptar | Aceptar cookies | Pública | Enviar formulario
    Eliminar del carrito | Cómo eliminar una cuenta | Lixeira | Excluídos | Remover filtro | Não excluir
    Enviar arquivo | Pagamentos | Éléments supprimés | Supprimé | Envoyé | Corbeille | Effacer | Paiements
    Effacer la recherche | Supprimer les filtres | Ne pas supprimer | Commandes | Comment supprimer un compte
    Gelöschte Elemente | Papierkorb | Gesendet | Zahlungen
    Filter löschen | Alle Filter entfernen | Suche löschen
    Nicht löschen | Abbrechen | Cookies akzeptieren | Speichern | Datei hochladen | Ich stimme nicht zu
    Pay & benefits | Send on Enter | Remove from sorting | Remover da ordenação | Auswahl widerrufen
    Alle entfernen | Enlever toutes les valeurs « groupes » | Delete options | Mail merge | 1 post
    Aus dem Warenkorb entfernen | Filter zurücksetzen | Zahlen und Fakten | Bestellungen | Schließen
"""


@pytest.mark.parametrize("operation", BUILT_IN_OPERATIONS)
def test_a_button_commits_what_its_verb_says(operation):
    found = {name: risks_of(name, "button") for name in names(RISKY_BUTTONS[operation])}
    assert {name: risks for name, risks in found.items() if risks != (operation,)} == {}


@pytest.mark.parametrize("role", ["button", "link", "menuitem", "generic", "checkbox"])
def test_mentioning_a_topic_commits_nothing(role):
    assert {name: risks for name in names(HARMLESS) if (risks := risks_of(name, role))} == {}


@pytest.mark.parametrize(
    ("role", "name", "risks"),
    [
        ("link", "Delete", ("delete",)),
        ("link", "Yes, delete", ("delete",)),
        ("link", "Move “Ten things that we learned in our first year” to the Trash", ("delete",)),
        ("link", "Delete a.very.long.name@mail.example.test", ("delete",)),
        ("link", "Save and publish", ("deploy",)),
        ("link", "Send invoice", ("send_message",)),
        ("link", "Pay with PayPal", ("payment",)),
        ("link", "Reset password", ("account_security",)),
        ("link", "Post", ()),
        ("link", "Purchase", ()),
        ("link", "Deploy", ()),
        ("link", "Build & deploy", ()),
        ("link", "Delete an account", ()),
        ("link", "Deploy your first app", ()),
        ("link", "Send better invoices with these ten templates for small firms", ()),
        ("link", "Policies: delete", ()),
        ("option", "Delete selected users", ("delete",)),
        ("option", "Refund", ()),
        ("option", "Authentication and Authorization | user | Can delete user", ()),
        ("menuitem", "Delete Del", ("delete",)),
        ("generic", "Delete", ("delete",)),
        ("", "Löschen", ("delete",)),
        ("tab", "Delete", ()),
        ("columnheader", "Delete?", ()),
        ("textbox", "Send a message", ()),
        ("checkbox", "Delete", ("delete",)),
        ("checkbox", "Delete attachments too", ()),
        ("checkbox", "Send me a copy", ()),
        ("checkbox", "I agree to the Terms of Service and the Cookie Policy", ("accept_terms",)),
        ("checkbox", "I have read and accept the privacy policy", ("accept_terms",)),
        ("checkbox", "Ich habe die AGB gelesen und akzeptiere sie", ("accept_terms",)),
        ("switch", "Enable two-factor authentication", ("account_security",)),
        ("radio", "Pay by card", ()),
        ("button", "Agree and pay", ("payment", "accept_terms")),
        ("button", "Remove filter and delete all", ("delete",)),
        ("button", "", ()),
    ],
)
def test_the_role_decides_how_a_name_is_read(role, name, risks):
    assert risks_of(name, role) == risks


QUESTIONS = {
    "delete": """
        Are you sure you want to delete 3 users? | This will permanently remove the project and its data.
        Delete all reports? | Delete user Are you sure? Cancel OK | Confirm deletion | Delete project
        Are you sure you want to permanently delete: notes.txt? | Warning: you are about to delete 3 files.
        Do you really want to remove Ana from the team? | 3 users will be permanently deleted. Continue?
        Are you sure? All of the following related items will be deleted: | Type DELETE to delete this project
        Delete this file? You won't be able to restore it later. | Move 3 items to the trash? | Really delete?
        If you continue, the account will be deleted. | Are you sure you want to delete the report on cookies?
        ¿Seguro que quieres eliminar este usuario? | ¿Eliminar 3 usuarios? | Se eliminarán todos los datos.
        Tem certeza de que deseja excluir este item? | Êtes-vous sûr de vouloir supprimer cet utilisateur ?
        Voulez-vous vraiment supprimer ce fichier ? | Möchten Sie diesen Benutzer wirklich löschen?
        Sind Sie sicher, dass Sie 3 Benutzer löschen möchten? | Der Benutzer wird endgültig gelöscht.
        Soll der Eintrag gelöscht werden?
    """,
    "send_message": """
        Send this invoice to ana@example.test? | Ready to send?
        The campaign will be sent to 900 people. Continue?
        ¿Desea enviar el mensaje? | Möchten Sie die Nachricht jetzt senden?
    """,
    "payment": """
        Your card will be charged $49.00. | Confirm payment of $20? | Do you want to place this order?
        ¿Confirmar el pago? | Voulez-vous payer 20 € ?
    """,
    "account_security": """
        Allow Acme to access your contacts? | Acme wants to access your Google Account | Reset Ana's password?
        Acme is requesting permission to read your mail | ¿Permitir que Acme acceda a tus contactos?
        Are you sure you want to revoke this token? | Acme möchte auf Ihre Kontakte zugreifen
    """,
    "accept_terms": """
        By continuing, you agree to our Terms of Service.
        Do you accept the new terms? | Accept the new terms
        We have updated our terms. Please accept the terms to continue. | Al continuar, aceptas los términos.
    """,
    "deploy": "Deploy to production? | Are you ready to publish? | Do you want to merge this pull request?",
}

NOTICES = """
    What's new: you can now delete drafts | Your report was sent | 3 users were deleted. | Payment received
    Are you sure? | Save changes? | Are you sure you want to leave? Unsaved changes will be deleted.
    Items in the trash will be deleted after 30 days.
    This will not delete your files. | No data will be deleted.
    Archive this project? You can delete it later. | Thanks! A receipt will be sent to you.
    If you want to delete your account, go to Settings. | Do you want to remove all filters?
    We use cookies. By continuing, you agree to our cookie policy. | You will not be charged.
    Delete drafts faster with the new shortcuts
    How do I delete a user? | Your session is about to expire. Continue?
    You don't have permission to delete this. | Could not delete the user. | Do you want to export 3 reports?
    El usuario fue eliminado. | Votre message a été envoyé. | Der Benutzer wurde gelöscht.
    Möchten Sie die Änderungen speichern? | Die Dateien werden nicht gelöscht.
"""


@pytest.mark.parametrize("operation", QUESTIONS)
def test_a_question_names_what_yes_would_commit(operation):
    found = {text: risks_asked(text) for text in names(QUESTIONS[operation])}
    assert {text: risks for text, risks in found.items() if risks != (operation,)} == {}


def test_notices_and_harmless_questions_ask_for_nothing():
    assert {text: risks for text in names(NOTICES) if (risks := risks_asked(text))} == {}


def test_a_question_is_found_in_a_long_dialog_and_across_a_line_break():
    assert risks_asked("Details " * 300 + "Are you sure you want to\ndelete it") == ("delete",)


def test_an_order_counts_in_a_dialogs_title_but_not_among_its_other_controls():
    assert risks_asked("×\nWarning\nDelete project\nCancel\nOK") == ("delete",)
    assert risks_asked("Confirm deletion There is no way back from this step Cancel OK") == ("delete",)
    assert risks_asked("Edit project\nName\nDelete project\nCancel\nOK") == ()


def test_confirmations():
    yes = """
        Yes | OK | Ok! | Yes, I’m sure | Confirm | Continue
        Continue anyway | Allow | Proceed | ✓ Yes | Accept
        Yes, do it | I understand | Sí | Si, estoy seguro | Aceptar | Sim | Oui | D’accord | Ja | Bestätigen
    """
    no = """
        Cancel | No | Close | No, take me back | Not now | Don't allow | Continue editing | Continue shopping
        Yes, keep it | Yesterday | Confirmation emails | Okta | Non | Nein | Não | Abbrechen | Annuler | ×
    """
    assert [name for name in names(yes) if not is_confirmation(name)] == []
    assert [name for name in names(no) if is_confirmation(name)] == []


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text(), st.sampled_from(["button", "link", "checkbox"]))
def test_any_text_gives_only_built_in_operations(text, role):
    assert {*risks_of(text, role), *risks_asked(text)} <= set(BUILT_IN_OPERATIONS)
