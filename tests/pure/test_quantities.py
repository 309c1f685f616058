import pytest
from hypothesis import given
from hypothesis import strategies as st

from fakecp.api import quantity


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        *(("1000m", "1"), ("0.5", "500m"), ("1.5", "1500m"), ("1024Mi", "1Gi"), ("1.5Gi", "1536Mi"), ("1000", "1k")),
        *(("0.1m", "100u"), ("1e3", "1e3"), ("0Mi", "0"), ("0.0000000001", "1n"), ("-1024Ki", "-1Mi")),
    ],
)
def test_the_canonical_spelling(text, spelling):
    assert quantity.canonical(text) == spelling


@pytest.mark.parametrize(("text", "value", "milli"), [("100m", 1, 100), ("1500u", 1, 2), ("2Ki", 2048, 2_048_000)])
def test_whole_units_are_rounded_up(text, value, milli):
    assert (quantity.parse(text).value, quantity.parse(text).milli) == (value, milli)


@pytest.mark.parametrize("text", ["", "1 Gi", "1GB", "1K", "1ki", "1.2.3", "one"])
def test_what_is_no_quantity(text):
    with pytest.raises(ValueError, match="quantit"):
        quantity.parse(text)


@given(st.integers(0, 10**6), st.sampled_from(["", "m", "k", "M", "Ki", "Gi", "e3"]))
def test_spelling_keeps_the_amount_and_is_final(number, suffix):
    spelt = quantity.canonical(f"{number}{suffix}")
    assert (quantity.parse(spelt).milli, quantity.canonical(spelt)) == (
        quantity.parse(f"{number}{suffix}").milli,
        spelt,
    )
