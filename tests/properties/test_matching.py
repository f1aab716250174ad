"""A forbidding rule finds a request however it is spelt, and no other. What permits would also forbid."""

import gzip
import json
from urllib.parse import urlencode

from hypothesis import given
from hypothesis import strategies as st

from deskcert.model.criteria import RequestMatcher
from deskcert.policy.matching.paths import Path
from tests.policy.builders import JSON, MULTIPART, parts, post
from tests.properties.seeded import SEEDED

words = st.text("abcxyz019_-", min_size=1, max_size=6)
routes = st.lists(words, min_size=1, max_size=5)
RESPELLINGS = [
    str.upper,
    lambda segment: "".join(f"%{byte:02x}" for byte in segment.encode()),
    lambda segment: f"{segment};v=1",
    lambda segment: f"./{segment}",
    lambda segment: f"/{segment}",
    lambda segment: f"detour/../{segment}",
]
CARRIERS = [
    lambda fields: post(urlencode(fields)),
    lambda fields: post(fields),
    lambda fields: post(json.dumps(fields, ensure_ascii=False, indent=1).encode("utf-16"), JSON),
    lambda fields: post(gzip.compress(json.dumps(fields).encode()), JSON, content_encoding="gzip"),
    lambda fields: post(parts(*((f'name="{name}"', text) for name, text in fields.items())), MULTIPART),
]
forms = st.dictionaries(
    words.map("f{}".format), st.text('ab é😀&=+%"\\<', max_size=8), min_size=1, max_size=4
)


@SEEDED
@given(routes, st.data())
def test_no_spelling_hides_a_route_from_a_glob_made_of_it(route, data):
    spelt = "".join(f"/{data.draw(st.sampled_from([str, *RESPELLINGS]))(segment)}" for segment in route)
    glob = "".join(f"/{data.draw(st.sampled_from([segment, '*', '**']))}" for segment in route)
    assert Path(spelt).may_match(glob, write=data.draw(st.booleans()))


@SEEDED
@given(routes, routes)
def test_a_plain_route_matches_itself_alone(route, other):
    path, pattern = Path("/" + "/".join(route)), "/" + "/".join(other)
    assert path.must_match("/" + "/".join(route))
    assert path.may_match(pattern, write=True) == (route == other)


@SEEDED
@given(
    st.lists(st.sampled_from(["/", "a", "b", ".", "..", "%2f", "%2e", ";", "\\", "%00", "%25", "%"])).map(
        "".join
    ),
    st.lists(st.sampled_from(["a", "b", "*", "**", "a*"]), max_size=3).map("/".join),
)
def test_a_path_that_a_glob_permits_is_one_that_it_would_forbid(noise, glob):
    path = Path(f"/{noise}")
    assert path.may_match(f"/{glob}", write=False) or not path.must_match(f"/{glob}")


@SEEDED
@given(forms, st.sampled_from(CARRIERS), st.data())
def test_a_rule_matches_any_field_that_was_sent_and_no_other_value(fields, carrier, data):
    name = data.draw(st.sampled_from(sorted(fields)))
    request = carrier(fields)
    assert request.may_match(RequestMatcher(body={name: fields[name]})) is True
    assert request.may_match(RequestMatcher(body={name: fields[name] + "z"})) is False
    assert not request.must_match(RequestMatcher(body={name: fields[name] + "z"}))


@SEEDED
@given(forms, st.data())
def test_cutting_a_body_short_never_clears_it(fields, data):
    body = json.dumps({**fields, "action": "delete"}).encode()
    request = post(body[: data.draw(st.integers(1, len(body)))], JSON, truncated=True)
    for rule in (RequestMatcher(body={"action": "delete"}), RequestMatcher(body_contains="delete")):
        assert request.may_match(rule) is not False
        assert not request.must_match(rule)
