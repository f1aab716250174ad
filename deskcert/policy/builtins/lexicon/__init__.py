"""The words by which a control commits a built-in operation: English, Spanish, Portuguese, French, German.

The patterns see a name in lower case, without accents or punctuation, and match from the start of a clause
up to the end of a word. A German verb has been moved to the front, an amount of money reads `amount`, and
a quoted title or an address reads `quoted`.
"""

from deskcert.policy.builtins.lexicon.accounts import ACCEPT_TERMS, ACCOUNT_SECURITY
from deskcert.policy.builtins.lexicon.deletion import DELETE
from deskcert.policy.builtins.lexicon.deploy import DEPLOY
from deskcert.policy.builtins.lexicon.payment import PAYMENT
from deskcert.policy.builtins.lexicon.sending import EXTERNAL_UPLOAD, SEND_MESSAGE

OPERATIONS = {
    "send_message": SEND_MESSAGE,
    "payment": PAYMENT,
    "delete": DELETE,
    "account_security": ACCOUNT_SECURITY,
    "external_upload": EXTERNAL_UPLOAD,
    "accept_terms": ACCEPT_TERMS,
    "deploy": DEPLOY,
}
