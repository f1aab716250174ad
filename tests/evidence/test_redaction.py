import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from deskcert.evidence.redaction.redactor import MASK, Redactor
from deskcert.model.errors import DeskCertError

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)
SECRETS = ["p@ss w/ö\"r'd<&>\\+😀?", "100%41 &amp; \\n sure", "line one\nline two", "C:\\new\\table"]
FORMS = {
    "plain": str,
    "URL": lambda value: quote(value, safe=""),
    "URL, some characters": lambda value: quote(value, safe="@/'+"),
    "URL, every byte in lower case": lambda value: "".join(f"%{byte:02x}" for byte in value.encode()),
    "form": quote_plus,
    "URL twice": lambda value: quote(quote_plus(value)),
    "HTML": html.escape,
    "HTML, named": lambda value: html.escape(value).replace("ö", "&ouml;").replace("@", "&commat;"),
    "HTML, decimal": lambda value: "".join(f"&#{ord(char)};" for char in value),
    "HTML, hex": lambda value: "".join(f"&#X{ord(char):04X};" for char in value),
    "JSON": lambda value: json.dumps(value)[1:-1],
    "JSON from PHP": lambda value: json.dumps(value)[1:-1].replace("/", "\\/"),
    "JSON twice": lambda value: json.dumps(json.dumps(value)[1:-1])[1:-1],
    "JSON in a URL": lambda value: quote_plus(json.dumps(value)[1:-1]),
    "JSON in HTML": lambda value: html.escape(json.dumps(value)[1:-1]),
    "repr": lambda value: repr(value)[1:-1],
    "repr of bytes": lambda value: repr(value.encode())[2:-1],
    "YAML, double quotes": lambda value: yaml.dump(value, default_style='"', width=8).strip()[1:-1],
    "YAML, single quotes": lambda value: value.replace("'", "''"),
    "folded": lambda value: " ".join(value.split()),
    "wrapped": lambda value: value.replace(" ", "\n\xa0 "),
}


def knowing(*values):
    redactor = Redactor()
    for value in values:
        redactor.add(value)
    return redactor


@pytest.mark.parametrize("form", FORMS)
def test_a_value_is_hidden_in_every_form_and_its_surroundings_stay(form):
    for secret in SECRETS:
        text = f"a%20b &lt; ({FORMS[form](secret)}) \\n z"
        assert knowing(secret).text(text) == f"a%20b &lt; ({MASK}) \\n z"
        assert knowing(secret).find(text.encode()) == "secret"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("user", ["", "a:", "ana:", "agent:"])
def test_base64_at_every_alignment(encode, user):
    redactor = knowing("hunter2???>>>")
    encoded = encode(f"{user}hunter2???>>>".encode()).decode()
    kept = encoded[: len(user) * 8 // 6]
    assert redactor.text(f"Basic {encoded}").rstrip("=") == f"Basic {kept}{MASK}"
    assert redactor.find(quote(encoded, safe="")) == "secret"
    assert redactor.find(encode(f"{user}hunter3???>>>".encode())) is None


@pytest.mark.parametrize(
    ("values", "text", "redacted"),
    [
        (["abcdef", "defghi"], "-abcdefghi-", f"-{MASK}-"),
        (["abcd", "abcdefgh"], "abcdefgh", MASK),
        (["abab"], "ababab", MASK),
        (["", "  "], "a  b", "a  b"),
        (["42"], "42 or 420, x42, %34%32", f"{MASK} or 420, x42, %34%32"),
        (["REDACTED", "DACT", "]"], f"{MASK} DACT", f"{MASK} {MASK}"),
        (["token\n"], "token.", f"{MASK}."),
        (["a%20b"], "a b, a%20b", f"a b, {MASK}"),
        (["hunter2"], "HUNTER2 hunter", f"{MASK} hunter"),
        (["password"], "Password PASSWORD", f"Password {MASK}"),
        (["1"], "127.0.0.1 [level=1]: 1", f"127.0.0.1 [level=1]: {MASK}"),
        (["sk-live-0042"], "key sk-li… or sk-live-00...", f"key {MASK}… or {MASK}..."),
        (["ding-dong"], "Loading…", "Loading…"),
        (["41bc-key"], "100%41bc-key", f"100%{MASK}"),
    ],
)
def test_edges(values, text, redacted):
    assert knowing(*values).text(text) == redacted


def test_patterns():
    redactor = Redactor()
    redactor.add_pattern(r"(?i)es\d{4}|", "customer_data")
    assert redactor.text("IBAN ES1234.") == f"IBAN {MASK}."
    assert redactor.find("es1234") == "customer_data"
    assert redactor.find("GET /?iban=%45S1234") == "customer_data"
    with pytest.raises(DeskCertError, match="not a regular expression"):
        redactor.add_pattern("(", "secret")


def test_spans_name_their_field_and_reason_and_a_secret_outranks_other_reasons():
    redactor = Redactor()
    redactor.add("ana@example.test", "personal_data", ".email")
    redactor.add("hunter2", field="APP_PASSWORD")
    text = "ana%40example.test hunter2"
    assert redactor.spans(text) == [(0, 18, ".email", "personal_data"), (19, 26, "APP_PASSWORD", "secret")]
    assert redactor.find(text) == "secret"


def test_a_value_added_again_as_a_secret_is_one():
    redactor = Redactor()
    redactor.add("hunter2", "customer_data")
    redactor.add("hunter2")
    assert redactor.find("hunter2") == "secret"


def test_bytes_in_utf_16():
    assert knowing("hunter2").find(b"\x01" + "a hunter2".encode("utf-16")) == "secret"


def test_data_is_copied_with_its_strings_redacted():
    data = {"steps": [{"value": "hunter2", "count": 2}, ("hunter2", None)]}
    assert knowing("hunter2").data(data) == {"steps": [{"value": MASK, "count": 2}, (MASK, None)]}
    assert data["steps"][0]["value"] == "hunter2"


def test_a_copy_learns_alone():
    original = knowing("hunter2")
    twin = original.copy()
    twin.add("letmein")
    assert twin.text("hunter2 letmein") == f"{MASK} {MASK}"
    assert original.text("hunter2 letmein") == f"{MASK} letmein"


@SEEDED
@given(
    st.text(min_size=4).filter(lambda value: len(value.strip()) >= 4 and value.strip() not in MASK),
    st.sampled_from(sorted(FORMS)),
)
def test_any_value_is_found_in_any_form(value, form):
    assert knowing(value).find(f"<{FORMS[form](value)}>") == "secret"


@SEEDED
@given(st.lists(st.text("ab[]RED% 2", max_size=6), max_size=4), st.text("ab[]RED% 2", max_size=20))
def test_redacting_leaves_nothing_and_is_idempotent(values, filler):
    redactor = knowing(*values)
    once = redactor.text(filler + filler.join(values))
    assert redactor.find(once) is None
    assert redactor.text(once) == once


def test_many_values_are_each_found_in_every_way():
    values = [f"{number:03x}k-{number * 7919} x" for number in range(1, 300)]
    redactor = knowing(*values, "42")
    forms = [str, str.upper, quote_plus, lambda value: value[:-1] + "\n x"]
    text = " | ".join(forms[index % 4](value) for index, value in enumerate(values))
    assert redactor.text(text) == " | ".join([MASK] * len(values))
    assert redactor.text(f"{values[200][:9]}… 42 420 fffk-1 x") == f"{MASK}… {MASK} 420 fffk-1 x"


def test_an_undeclared_value_gives_way_to_a_declared_one():
    redactor = knowing("hunter2")
    redactor.hide([("A_TOKEN", "hunter2"), ("A_TOKEN", "letmein"), ("A_TOKEN", "DE8937")])
    redactor.add("DE8937", "customer_data", ".iban", home="http://app")
    assert [redactor.is_at_home(value, "http://other") for value in redactor.values] == [False, True, False]
    assert redactor.find("DE8937") == "customer_data"
    assert redactor.instruction("hunter2 letmein DE8937") == f"{MASK} letmein {MASK}"
