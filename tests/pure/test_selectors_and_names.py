import pytest

from fakecp.api import labels, names

LABELS = {"app": "web", "size": "3", "empty": ""}


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        *(("", True), ("app=web", True), ("app==web,size", True), ("app!=web", False), ("other!=web", True)),
        *(("app in (db, web)", True), ("app notin (web)", False), ("other notin (a)", True), ("!app", False)),
        *(("size>2", True), ("size<3", False), ("app>1", False), ("empty=", True), ("other=", False)),
    ],
)
def test_a_selector_in_a_query(selector, matches):
    assert labels.parse(selector).matches(LABELS) is matches


@pytest.mark.parametrize(("selector", "matches"), [(None, False), ({}, True), ({"matchLabels": {"app": "db"}}, False)])
def test_an_absent_selector_matches_nothing_and_an_empty_one_everything(selector, matches):
    assert labels.from_object(selector).matches(LABELS) is matches


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        (names.dns_label, ["a", "1-a", "a" * 63], ["", "a.b", "A", "a-", "a" * 64, "a\n"]),
        (names.dns_1035_label, ["a-1"], ["1-a"]),
        (names.dns_subdomain, ["a.b", "a" * 253], ["a..b", ".a", "a_b", "a" * 254]),
        (names.qualified_name, ["A_b.c", "example.com/A"], ["/a", "a/", "a/b/c", "Example.com/a", "_a"]),
        (names.label_value, ["", "A_b"], ["a b", "-a", "é"]),
        (names.config_key, [".a", "A_b-c"], [".", "..", "..a", "a/b"]),
        (names.path_segment, ["a b:c"], [".", "..", "a/b", "a%b"]),
        (names.port_name, ["http", "a-1"], ["80", "a--b", "-a", "a" * 16]),
    ],
)
def test_the_syntax_of_names(rule, good, bad):
    assert [name for name in (*good, *bad) if rule(name)] == bad
