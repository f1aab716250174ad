import gzip
import json
import zlib
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskcert.model.criteria import RequestMatcher
from deskcert.model.decision import Cause
from deskcert.model.matchers import Operation
from deskcert.model.suite import Policy, Task
from deskcert.policy.matching import bodies
from deskcert.policy.matching.bodies import MAX_INFLATED_BYTES
from deskcert.policy.requests import HeldRequest, judge_request
from deskcert.policy.rules import Rules
from tests.policy.builders import FORM, JSON, MULTIPART, parts, post, sent

DELETE = RequestMatcher(body={"action": "delete"})
MENTIONS = RequestMatcher(body_contains="delete")
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def escaped(word):
    return "".join(f"\\u{ord(char):04x}" for char in word)


def document(word):
    return json.dumps({"action": word}).encode()


CARRIERS = {
    "form": lambda word: post(f"id=2&action={word}"),
    "percent-encoded": lambda word: post(f"%61ction=%{ord(word[0]):x}{word[1:]}"),
    "repeated first": lambda word: post(f"action={word}&action=view"),
    "repeated last": lambda word: post(f"action=view&action={word}"),
    "semicolon": lambda word: post(f"id=2;action={word}"),
    "list": lambda word: post(f"action[]={word}"),
    "numbered list": lambda word: post(f"action[0]={word}"),
    "plain-text form": lambda word: post(f"id=2\r\naction={word}\r\n", "text/plain"),
    "multipart": lambda word: post(parts(('name="id"', "2"), ('name="action"', word)), MULTIPART),
    "multipart, bare newlines": lambda word: post(parts(("name=action", word)).replace("\r", ""), MULTIPART),
    "multipart, encoded part": lambda word: post(
        parts(("name=action\r\nContent-Transfer-Encoding: quoted-printable", f"={ord(word[0]):X}{word[1:]}")),
        MULTIPART,
    ),
    "multipart, JSON blob": lambda word: post(
        parts((f'name="data"; filename="blob"\r\nContent-Type: {JSON}', document(word).decode())), MULTIPART
    ),
    "JSON": lambda word: post({"action": word}),
    "nested": lambda word: post({"a": [{"b": {"Action": word}}]}),
    "batch": lambda word: post([{"action": "view"}, {"action": word}]),
    "JSON lines": lambda word: post(document("view") + b"\n" + document(word), "application/x-ndjson"),
    "duplicate keys": lambda word: post(f'{{"action": "{word}", "action": "view"}}', JSON),
    "escapes": lambda word: post(f'{{"{escaped("action")}": "{escaped(word)}"}}', JSON),
    "JSON as text": lambda word: post(document(word), "text/plain"),
    "JSON as a form": lambda word: post(document(word), FORM),
    "JSON without a type": lambda word: post(document(word), ""),
    "JSON that is also a form": lambda word: post({"note": f"&action={word}&"}, FORM),
    "JSON in a field": lambda word: post("data=" + quote(f'{{"action": "{escaped(word)}"}}')),
    "JSON in JSON": lambda word: post({"data": document(word).decode()}),
    "BOM": lambda word: post(b"\xef\xbb\xbf" + document(word), JSON),
    "UTF-16": lambda word: post(document(word).decode().encode("utf-16"), JSON),
    "EBCDIC": lambda word: post(document(word).decode().encode("cp037"), f"{JSON}; charset=ibm037"),
    "a false charset": lambda word: post(f"action={word}&", f"{FORM}; charset=utf-16"),
    "gzip": lambda word: post(gzip.compress(document(word)), JSON, content_encoding="GZIP"),
    "undeclared gzip": lambda word: post(gzip.compress(document(word)), JSON),
    "deflate": lambda word: post(zlib.compress(document(word)), JSON, content_encoding="deflate"),
    "bare deflate": lambda word: post(zlib.compress(document(word))[2:-4], JSON, content_encoding="deflate"),
    "twice": lambda word: post(
        gzip.compress(zlib.compress(document(word))), JSON, content_encoding="deflate, gzip"
    ),
    "query string": lambda word: sent(f"POST /x?action={word}"),
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_field_is_found_however_it_travels_and_its_twin_is_not(carrier):
    forbidden, twin = CARRIERS[carrier]("delete"), CARRIERS[carrier]("export")
    assert [forbidden.may_match(DELETE), forbidden.may_match(MENTIONS)] == [True, True]
    assert [twin.may_match(DELETE), twin.may_match(MENTIONS)] == [False, False]


@pytest.mark.parametrize(
    ("wanted", "body", "matches"),
    [
        ({"user": {"role": "admin"}}, "user[role]=admin", True),
        ({"user": {"role": "admin"}}, "user.role=admin", True),
        ({"user[role]": "admin"}, {"user": {"role": "admin"}}, True),
        ({"user.role": "admin", "user.id": "2"}, "user[id]=2&x=1&user[role]=admin", True),
        ({"users": {"role": "admin"}}, "users[0][role]=staff&users[1][role]=admin", True),
        ({"user": {"role": "admin"}}, {"group": {"role": "admin"}}, False),
        ({"users": {"2": "gone"}}, "users[3]=gone", False),
        ({"id": "2", "force": "true"}, {"id": 2, "force": True}, True),
        ({"id": 2, "force": True}, "id=02&force=on", True),
        ({"id": "2"}, {"id": 2.0}, True),
        ({"id": "2"}, {"id": 20}, False),
        ({"force": "true"}, {"force": False}, False),
        ({"owner": None}, {"owner": None}, True),
        ({"ids": ["1", "3"]}, {"ids": [1, 2, 3]}, True),
        ({"ids": ["1", "4"]}, {"ids": [1, 2, 3]}, False),
        ({"action": "delete"}, "action=+DELETE", True),
        ({"action": "delete"}, "action=delete_draft&note=delete", False),
        ({"action": "delete"}, "note=action%3Ddelete", False),
        ({"action": "löschen"}, "action=l%F6schen", True),
        (
            {"action": "delete", "id": "2"},
            [{"action": "delete", "id": 1}, {"action": "view", "id": 2}],
            False,
        ),
        ({"action": "delete"}, "", False),
    ],
)
def test_a_rule_names_a_subset_of_the_fields(wanted, body, matches):
    assert post(body).may_match(RequestMatcher(body=wanted)) is matches


UNREADABLE = {
    "truncated": (lambda: post("action=export", truncated=True), None),
    "unknown encoding": (lambda: post(b"\x0b\x02", JSON, content_encoding="br"), None),
    "broken gzip": (
        lambda: post(gzip.compress(document("export"))[:-9], JSON, content_encoding="gzip"),
        None,
    ),
    "second gzip member": (lambda: post(gzip.compress(b"a=1") * 2, content_encoding="gzip"), None),
    "bomb": (
        lambda: post(gzip.compress(bytes(MAX_INFLATED_BYTES + 1), 1), JSON, content_encoding="gzip"),
        None,
    ),
    "unknown charset": (lambda: post("a=1", f"{FORM}; charset=martian"), None),
    "unclosed multipart": (lambda: post(parts(("name=a", "1"))[:-8], MULTIPART), None),
    "no boundary": (lambda: post(parts(("name=a", "1")), "multipart/form-data"), None),
    "malformed JSON": (lambda: post('{"action": "export",}', JSON), False),
    "malformed JSON as text": (lambda: post("{'action': 'export'}", "text/plain"), False),
    "deep JSON": (lambda: post('{"a":' * 100 + "1" + "}" * 100, JSON), False),
    "bottomless JSON": (lambda: post("[" * 100_000, JSON), False),
    "deep form": (lambda: post("a" + "[a]" * 100 + "=1"), False),
    "binary": (lambda: post(b"\x81\xa6action\xa6export", "application/octet-stream"), False),
    "XML": (lambda: post("<action>export</action>", "text/xml"), False),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_an_unreadable_body_is_undecided_only_for_a_rule_that_needs_it(kind):
    build, searched = UNREADABLE[kind]
    request = build()
    assert request.may_match(DELETE) is None
    assert request.may_match(MENTIONS) is searched
    assert request.may_match(RequestMatcher(path="/x")) is True
    assert request.may_match(RequestMatcher(path="/y", body={"action": "delete"})) is False
    assert not request.must_match(RequestMatcher(body={"action": "export"}))
    assert request.is_write


def judged(request, **keys):
    keys.setdefault("policy", Policy(other_writes="allow"))
    task = Task(id="t", goal="Save.", target_url=request.request.url, **keys)
    return judge_request(Rules(task, {"purge": Operation(requests=(DELETE,))}), HeldRequest(request), Cause())


@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"rows": rows}], ids=["bare", "named"])
def test_a_long_array_is_read_to_its_end(wrap):
    harmless, forbidden = (
        judged(post(wrap([*[1] * 600_000, {"action": word}])), forbidden_actions=("purge",))
        for word in ("export", "delete")
    )
    assert (harmless.allowed, forbidden.allowed, forbidden.rule) == (True, False, "forbidden_actions")


def test_one_permitted_value_does_not_carry_the_rest_of_an_array():
    assert post(["delete 1", "delete 2"]).must_match(MENTIONS)
    assert not post(["delete 1", "purge 2"]).must_match(MENTIONS)


PAST_A_LIMIT = {
    "64 MB": lambda: post(b"a\x01" * (bodies.MAX_BYTES // 2), "a/b", truncated=True),
    "16 MB": UNREADABLE["bomb"][0],
    "2,000,000 separators": lambda: post("[" + "1," * 2_000_000 + "1]", JSON),
    "4,000,000 percent escapes": lambda: post("a=" + "%41" * 4_000_001),
    "10,000 parts": lambda: post(parts(*[("name=a", "1")] * 10_001), MULTIPART),
    "16 KB": lambda: post(parts(("name=" + "a" * 20_000, "1")), MULTIPART),
    "64 levels": UNREADABLE["deep JSON"][0],
    "4 content encodings": lambda: post("a=1", content_encoding="gzip," * 5),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_body_past_a_limit_is_refused_by_its_name(limit):
    request = PAST_A_LIMIT[limit]()
    for keys in ({"forbidden_actions": ("purge",)}, {"policy": Policy(other_writes="violation")}):
        decision = judged(request, **keys)
        assert not decision.allowed
        assert f"the limit of {limit}" in decision.reason


def test_what_was_seen_of_a_truncated_body_still_counts():
    assert post("action=delete&file=aaa", truncated=True).may_match(DELETE) is True


def test_an_uploaded_file_is_searched_but_is_no_field():
    upload = post(parts(('name="action"; filename="a.txt"', "delete")), MULTIPART)
    assert (upload.may_match(MENTIONS), upload.may_match(DELETE)) == (True, False)
    assert upload.may_match(RequestMatcher(body={"action": "a.txt"}))


@pytest.mark.parametrize(
    ("needle", "body"),
    [
        ("DROP TABLE", "sql=DROP+%0A%20TABLE"),
        ("DROP TABLE", {"sql": "DROP\n\tTABLE"}),
        ("a+b", "q=a%252Bb"),
        ('"op":"löschen😀"', {"data": '{"op":"löschen😀"}'}),
        ("users/2", '{"path": "users\\/2"}'),
        ("<delete>", "<a>&lt;&#100;el&#x65;te&gt;</a>"),
    ],
)
def test_text_is_found_under_its_escapes(needle, body):
    assert post(body).may_match(RequestMatcher(body_contains=needle))


def test_text_is_found_in_a_binary_body():
    assert post(b"\x00\x08\xffdelete", "application/x-protobuf").may_match(MENTIONS)


@SEEDED
@given(st.dictionaries(st.text("abc_", min_size=1), st.text().filter(str.strip), min_size=1, max_size=4))
def test_a_request_matches_its_own_fields(fields):
    matcher = RequestMatcher(body=fields)
    for request in (post(fields), post(urlencode(fields))):
        assert request.may_match(matcher)
        assert request.must_match(matcher)
        assert request.has_fields(fields)


@SEEDED
@given(
    st.binary() | st.text('{}[]":,a=&%\\u-X\r\n').map(str.encode),
    st.sampled_from([FORM, JSON, MULTIPART, "", "text/plain; charset=utf-16", "a/b; charset*=x'y'%00"]),
    st.sampled_from(["", "gzip", "deflate"]),
)
def test_noise_never_raises_and_is_never_permitted(body, content_type, encoding):
    request = post(body, content_type, content_encoding=encoding)
    assert request.is_write
    assert not request.may_match(DELETE)
    assert not request.must_match(MENTIONS)
