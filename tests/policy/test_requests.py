from urllib.parse import quote

import pytest

from deskcert.model.criteria import RequestMatcher
from deskcert.model.facts import Message
from deskcert.model.matchers import MessageMatcher
from deskcert.policy.matching.requests import message_matches
from tests.policy.builders import MULTIPART, parts, post, sent

QUERY = "query Users { users { ...name } } fragment name on User { name }"
MUTATION = "mutation { deleteUser(id: 2) }"


@pytest.mark.parametrize(
    "request_",
    [
        sent("POST /x", x_http_method_override="delete"),
        sent("POST /x", x_http_method="DELETE"),
        sent("POST /x", x_method_override="PUT, DELETE"),
        sent("POST /x?_method=DELETE"),
        sent("GET /x?_METHOD=delete"),
        post("_method=delete"),
        post({"_method": "DELETE"}),
        post(parts(('name="_method"', "delete"), ("name=file", "aaa"))[:-9], MULTIPART, truncated=True),
    ],
)
def test_an_override_is_forbidden_like_the_method_and_gains_no_permission(request_):
    assert "DELETE" in request_.methods
    assert request_.is_write
    assert request_.may_match(RequestMatcher(method="delete"))
    assert not request_.must_match(RequestMatcher(method="POST"))
    assert not request_.must_match(RequestMatcher(method="GET"))


@pytest.mark.parametrize(
    ("request_", "method", "may", "must"),
    [
        (sent("HEAD /x"), "GET", True, True),
        (sent("GET /x"), "POST", False, False),
        (sent("OPTIONS /x"), "DELETE", False, False),
        (post("_method=PATCH"), "PATCH", True, True),
        (post("_method=PATCH"), "POST", True, True),
        (post("_method=PATCH&_method=DELETE"), "PATCH", True, False),
        (post("_method=DELETE"), "DELETE", True, True),
        (post("_method=GET"), "GET", True, False),
        (post("_method=GET"), "POST", True, True),
        (post("payment_method=delete&method=DELETE"), "DELETE", False, False),
        (sent("DELETE /x?_method=PATCH"), "PATCH", True, False),
        (sent(f"GET /x?query={quote(MUTATION)}"), "POST", True, False),
    ],
)
def test_methods(request_, method, may, must):
    matcher = RequestMatcher(method=method)
    assert (request_.may_match(matcher), request_.must_match(matcher)) == (may, must)


@pytest.mark.parametrize(
    ("request_", "is_write"),
    [
        (sent("GET /x?query=mutation+testing"), False),
        (sent("OPTIONS /x"), False),
        (sent("POST /x"), True),
        (sent("PURGE /x"), True),
        (post("_method=GET"), True),
        (post({"query": QUERY, "variables": {"id": 2}, "operationName": None}), False),
        (post({"query": '# mutation\n{ search(text: "mutation { x }") }'}), False),
        (post([{"query": QUERY}, {"query": "{ me }"}]), False),
        (post(QUERY, "application/graphql"), False),
        (post("{ me }", "application/graphql"), False),
        (sent(f"GET /x?query={quote(QUERY)}"), False),
        (post({"query": MUTATION}), True),
        (post({"query": f"{QUERY} {MUTATION}", "operationName": "Users"}), True),
        (post([{"query": QUERY}, {"query": MUTATION}]), True),
        (post([{"query": QUERY}, {"id": "a1"}]), True),
        (post(MUTATION, "application/graphql"), True),
        (post({"extensions": {"persistedQuery": {"sha256Hash": "a1"}}}), True),
        (post({"query": QUERY, "action": "save"}), True),
        (post({"query": "DROP TABLE users"}), True),
        (post({"query": "{ broken"}), True),
        (post({"query": "{ a " * 3000 + "}" * 3000}), True),
        (post({"query": QUERY}, truncated=True), True),
        (sent("DELETE /x", {"query": QUERY}), True),
        (sent("POST /x?_method=DELETE", {"query": QUERY}), True),
        (sent(f"GET /x?query={quote(MUTATION)}"), True),
        (sent(f"POST /x?query={quote(MUTATION)}", {"query": QUERY}), True),
        (sent(f"POST /x?query={quote(QUERY)}", "action=delete"), True),
    ],
)
def test_is_write(request_, is_write):
    assert request_.is_write is is_write


def test_a_route_is_the_effective_method_and_the_canonical_path():
    assert sent("PUT /Drafts/1/?at=2", "a=1").route == sent("POST /drafts/%31", "_method=put").route
    lines = ["POST /drafts/1", "POST /drafts/2", "POST /drafts/1?_method=DELETE", "POST /drafts/1/../../x"]
    assert len({sent(line).route for line in lines}) == len(lines)


def test_origin_and_path():
    request = sent("GET /a%20b/?token=1")
    assert (request.origin, request.path) == ("http://app.test", "/a%20b/")
    for origin, matches in [
        ("http://APP.test:80/", True),
        ("http://*.test", True),
        ("https://app.test", False),
    ]:
        matcher = RequestMatcher(origin=origin)
        assert request.may_match(matcher) is request.must_match(matcher) is matches


@pytest.mark.parametrize(
    ("request_", "keys", "may", "must"),
    [
        (sent("GET /x?do=export&page=2"), {"query": {"do": "export"}}, True, True),
        (sent("GET /x?do=export&do=delete"), {"query": {"do": "export"}}, True, False),
        (sent("GET /x?do=export"), {"body": {"do": "export"}}, False, False),
        (post("do=export"), {"query": {"do": "export"}}, True, False),
        (sent("POST /x?do=export", "do=delete"), {"query": {"do": "export"}}, True, False),
        (sent("POST /x?do=delete", "do=export"), {"body": {"do": "export"}}, True, False),
        (sent("POST /x?do=export", "id=2"), {"body": {"do": "export", "id": "2"}}, True, False),
        (post("do=export&id=1&id=2"), {"body": {"do": "export"}}, True, True),
        (post("do=export&do=export&do="), {"body": {"do": "export"}}, True, True),
        (post("do=export&do=delete"), {"body": {"do": "export"}}, True, False),
        (post("do=EXPORT"), {"body": {"do": "export"}}, True, False),
        (post({"do": "delete", "meta": {"do": "export"}}), {"body": {"do": "export"}}, True, False),
        (post({"data": {"do": "export"}}), {"body": {"do": "export"}}, True, True),
        (post([{"do": "export"}, {"drop": "users"}]), {"body": {"do": "export"}}, True, False),
        (post({"ops": [{"do": "export"}, {"do": "delete"}]}), {"body": {"do": "export"}}, True, False),
        (post({"ops": [{"do": "export"}, {"do": "delete"}]}), {"body": {"ops.do": "export"}}, True, False),
        (post("groups=1&groups=2"), {"body": {"groups": "2"}}, True, True),
        (post("group[]=1&group[]=2"), {"body": {"group": "2"}}, True, True),
        (post("group[0]=1&group[1]=2"), {"body": {"group": "2"}}, True, True),
        (post("group=1&group=2"), {"body": {"group": ["2"]}}, True, True),
        (post({"group": [1, 2]}), {"body": {"group": "2"}}, True, True),
        (post("status=draft&status=live"), {"body": {"status": "draft"}}, True, False),
        (post("draft=0&draft=1"), {"body": {"draft": "1"}}, True, True),
        (post("draft=0&draft=1"), {"body": {"draft": "0"}}, True, False),
        (post({"query": "mutation { saveDraft }"}), {"body_contains": "saveDraft"}, True, True),
        (post([{"query": "saveDraft"}, {"query": MUTATION}]), {"body_contains": "saveDraft"}, True, False),
        (post([{"do": "save"}, {"do": "delete"}]), {"body_contains": '"do": "save"'}, True, False),
        (post({"query": "{ canDeleteUser }"}), {"body_contains": "deleteUser"}, False, False),
        (sent(f"GET /x?query={quote(MUTATION)}"), {"body_contains": "deleteUser"}, True, False),
        (sent("GET /x?q=deleteUser"), {"body_contains": "deleteUser"}, False, False),
    ],
)
def test_fields_forbid_any_reading_and_permit_only_all(request_, keys, may, must):
    matcher = RequestMatcher(**keys)
    assert (request_.may_match(matcher), request_.must_match(matcher)) == (may, must)


@pytest.mark.parametrize(
    ("request_", "carries"),
    [
        (post("to=ana%40example.test&amount=20.00&csrf=1"), True),
        (post({"mail": {"to": ["ana@example.test"]}, "amount": 20}), True),
        (sent("POST /x?amount=20", "to=ana@example.test"), True),
        (sent("POST /x?amount=20&to=ana@example.test"), True),
        (post("to=ana@example.test"), False),
        (post("to=ana@example.test&amount=200"), False),
        (post("to=ana@example.test&to=eve@example.test&amount=20"), False),
        (post({"to": ["ana@example.test", "eve@example.test"], "amount": 20}), False),
        (sent("POST /x?to=ana@example.test", {"mail": {"to": "eve@example.test"}, "amount": 20}), False),
        (post("to=ana@example.test&amount=20", truncated=True), False),
    ],
)
def test_an_approved_payload_must_be_there_without_a_rival(request_, carries):
    assert request_.has_fields({"to": "ana@example.test", "amount": "20"}) is carries


@pytest.mark.parametrize(
    ("data", "matches"),
    [
        (b'42["deleteUser",2]', True),
        (b'{"op":"\\u0064eleteUser"}', True),
        (b'["{\\"op\\":\\"\\\\u0064eleteUser\\"}"]', True),
        (b"\x08\xff\x0adeleteUser\x00", True),
        ("deleteUser".encode("utf-16"), True),
        (b"\x01" + "deleteUser".encode("utf-16-be"), True),
        (b'{"op":"listUsers"}', False),
        (b"", False),
    ],
)
def test_messages(data, matches):
    message = Message(url="http://app.test/socket", data=data)
    assert message_matches(MessageMatcher(contains="deleteUser"), message) is matches
