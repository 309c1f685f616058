import pytest

from fakecp.gocompat import times


@pytest.mark.parametrize(
    ("text", "seconds", "printed"),
    [("0", 0, "0s"), ("90s", 90, "1m30s"), ("1.5h", 5400, "1h30m0s"), ("-2m", -120, "-2m0s"), ("500ms", 0.5, "500ms")],
)
def test_durations_are_read_and_printed_as_in_go(text, seconds, printed):
    assert (times.parse_duration(text), times.duration(seconds)) == (seconds, printed)


@pytest.mark.parametrize(
    ("text", "complaint"), [("5", "missing unit"), ("1d", 'unknown unit "d"'), ("", "invalid"), ("3000000h", "invalid")]
)
def test_what_is_no_duration(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        times.parse_duration(text)


@pytest.mark.parametrize(
    ("seconds", "age"),
    [
        (119, "119s"),
        (121, "2m1s"),
        (601, "10m"),
        (10_799, "179m"),
        (10_860, "3h1m"),
        (172_800, "2d"),
        (176_400, "2d1h"),
    ],
)
def test_an_age_gets_coarser_as_it_grows(seconds, age):
    assert times.human_duration(seconds) == age


def test_a_timestamp_with_an_offset_comes_back_in_utc():
    assert times.timestamp(times.parse_timestamp("2001-02-03T01:00:00+02:00")) == "2001-02-02T23:00:00Z"
