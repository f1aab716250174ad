import json
from urllib.parse import quote

import pytest

from deskcert.evidence.redaction.redactor import MASK, hiding
from deskcert.policy.secret_detection import in_storage_state, in_text, in_variables, is_secret, public

TOKEN = "f3a91c07d2b84e6a90c1b7d5"
UUID = "3f786850-e387-450f-9ab8-36ed7e6dc881"


@pytest.mark.parametrize(
    "setting",
    [
        "HF_TOKEN=hf_madeup",
        "AWS_SECRET_ACCESS_KEY=made/up+key",
        f"AWS_ACCESS_KEY_ID={TOKEN}",
        "PGPASSWORD=sunshine",
        "DB_PASS=s3cr",
        "MYSQL_PWD=sunshine",
        "CARD_PIN=4821",
        "PASSWORD_STAGING=sunshine",
        f"SECRET_KEY_BASE={TOKEN}",
        "STRIPE_KEY=sk_test_abc123",
        "SERVICE_CREDENTIALS=made-up",
        f"PREVIEW_BYPASS={TOKEN}",
        "accessToken=made-up",
    ],
)
def test_named_like_a_secret(setting):
    assert is_secret(*setting.split("="))


@pytest.mark.parametrize(
    "setting",
    [
        "SORT_KEY=name",
        "SORT_KEY=created_at",
        "ISSUE_KEY=DESK-1234",
        "S3_KEY=uploads/2024/report.csv",
        "MAX_TOKENS=4096",
        "TOKEN_LIMIT=1000000",
        "TOKENIZER=sentencepiece",
        "TOKEN_URL=http://127.0.0.1/token",
        "PASSWORD_FILE=/run/secrets/db",
        "PASS_THRESHOLD=70.5",
        "ADMIN_PASSWORD=admin",
        "ADMIN_PASSWORD=password",
        "AUTH_USER=operator7",
        "AUTH=disabled",
        "SECRETARY=Margaret",
        "KEYBOARD=us-intl-2",
        f"PWD=/home/{TOKEN}",
        f"OLDPWD=/home/{TOKEN}",
        f"COMMIT={TOKEN}",
    ],
)
def test_ordinary_variable(setting):
    assert not is_secret(*setting.split("="))


def hidden(secrets, text):
    return hiding(secrets).text(text).replace(MASK, "#")


@pytest.mark.parametrize(
    ("source", "text", "shown"),
    [
        ("http://qa:p%40ss-word@127.0.0.1/", "qa p@ss-word Basic cWE6cEBzcy13b3Jk", "qa # Basic #"),
        ("http://admin:admin@127.0.0.1/", "admin… //admin:admin@ YWRtaW46YWRtaW4=", "admin… //#@ #"),
        (f"https://{TOKEN}@127.0.0.1/", TOKEN, "#"),
        ("http://alice@127.0.0.1/a:b@c", "alice a:b", "alice a:b"),
        ("/?tab=billing&token=made-up&key=name", "billing made-up name", "billing # name"),
        (
            "exec:A_TOKEN=made-up run --api-key 'other one' --model large",
            "made-up other one large",
            "# # large",
        ),
        ("run --url http://127.0.0.1/?token=made-up", "made-up", "#"),
        ("psql postgres://app:${DB}@127.0.0.1 --password $OTHER", "${DB} $OTHER", "${DB} $OTHER"),
    ],
)
def test_addresses_and_commands(source, text, shown):
    assert hidden(in_text(source), text) == shown


def test_variables_give_their_parts():
    variables = {"AUTHORIZATION": f"Bearer {TOKEN}", "DATABASE_URL": "postgres://app:made-up@127.0.0.1/app"}
    assert hidden(in_variables(variables), f"app {TOKEN} made-up") == "app # #"


def stored(name, value):
    return in_storage_state({"origins": [{"origin": "x", "localStorage": [{"name": name, "value": value}]}]})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("a", TOKEN),
        ("a", f"Bearer {TOKEN}"),
        ("a", f"user=7&t={TOKEN}"),
        ("persist", json.dumps({"user": json.dumps({"t": TOKEN, "theme": "midnight"})})),
        ("a", quote(json.dumps([TOKEN, "midnight"]))),
        ("next", f"/home?access_token={TOKEN}"),
    ],
)
def test_a_stored_token_is_hidden_wherever_it_is_wrapped(name, value):
    assert hidden(stored(name, value), f"{TOKEN} midnight") == "# midnight"


@pytest.mark.parametrize(
    "value",
    [
        *(
            "dark",
            "en",
            "true",
            "1",
            "en-US",
            "America/Los_Angeles",
            "2025-01-01T10:00:00.000Z",
            "1700000000",
        ),
        *(
            "alice42@example.test",
            "Acme Corporation",
            "/customers/42",
            "1280x720",
            "sidebarCollapsed",
            "顧客一覧",
        ),
    ],
)
def test_a_stored_preference_is_not(value):
    assert list(stored("setting", value)) == []


def test_cookies_databases_and_cached_records():
    cookies = [
        {"name": "app", "value": "abc123", "domain": "a1b2c3d4.test", "httpOnly": True},
        {"name": "sid", "value": "session-42x9", "httpOnly": False},
        {"name": "locale", "value": "de-DE", "httpOnly": True},
    ]
    records = [{"value": {"id": UUID, "refreshToken": "made-up"}}]
    state = {"cookies": cookies, "origins": [{"indexedDB": [{"stores": [{"records": records}]}]}]}
    text = f"abc123 session-42x9 made-up de-DE a1b2c3d4.test {UUID} Loading session…"
    assert hidden(in_storage_state(state), text) == f"# # # de-DE a1b2c3d4.test {UUID} Loading session…"


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ('"htp://qa:pa/s#s@host" is bad', '"htp://#@host" is bad'),
        ('"qa:made-up@host" is bad', '"#@host" is bad'),
        ('"http://qa:made-u…" is bad', '"http://#…" is bad'),
        ('"ftp://host/?token=made-up" is bad', '"ftp://host/?token=#" is bad'),
        ('"ftp://host:21/a@b" is bad', '"ftp://host:21/a@b" is bad'),
        ('"ftp://qa:${PASSWORD}@host" is bad', '"ftp://qa:${PASSWORD}@host" is bad'),
    ],
)
def test_a_message_about_bad_input(message, shown):
    assert public(message).replace(MASK, "#") == shown
