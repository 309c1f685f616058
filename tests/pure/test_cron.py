import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fakecp.gocompat import cron, times


@pytest.mark.parametrize(
    ("text", "zone", "since", "expected"),
    [
        ("*/20 9-17 * * mon-fri", "", "2025-01-03T17:30", ["2025-01-03T17:40", "2025-01-06T09:00"]),
        ("0 0 13 * fri", "", "2025-01-09T00:00", ["2025-01-10T00:00", "2025-01-13T00:00"]),
        ("0 0 29 FEB ?", "", "2025-01-01T00:00", ["2028-02-29T00:00", "2032-02-29T00:00"]),
        ("@every 90m", "", "2025-01-01T00:10", ["2025-01-01T01:40", "2025-01-01T03:10"]),
        ("TZ=Asia/Tokyo @daily", "Europe/Berlin", "2025-01-01T00:00", ["2025-01-01T15:00", "2025-01-02T15:00"]),
        ("30 2 * * *", "Europe/Berlin", "2025-03-29T00:00", ["2025-03-29T01:30", "2025-03-31T00:30"]),
        ("30 2 * * *", "Europe/Berlin", "2025-10-25T12:00", ["2025-10-26T00:30", "2025-10-26T01:30"]),
        ("0 0 31 3 *", "Europe/Berlin", "2025-03-29T23:00", ["2025-03-30T22:00", "2026-03-30T22:00"]),
        ("0 0 30 2 *", "", "2025-01-01T00:00", []),
    ],
)
def test_a_schedule_comes_round_at_these_times(text, zone, since, expected):
    moments = cron.moments(cron.parse(text, zone), times.parse_timestamp(f"{since}:00Z"))
    assert [times.timestamp(each)[:16] for each in itertools.islice(moments, 2)] == expected


@given(
    st.sampled_from(["*/7 * * * *", "5 4 * * sun", "0,30 1-3 * * *", "@every 25m"]),
    st.integers(1_700_000_000, 1_800_000_000),
    st.integers(0, 200_000),
)
def test_the_latest_time_is_the_one_that_stepping_ends_on(text, since, span):
    schedule = cron.parse(text, "America/New_York")
    passed = itertools.takewhile(lambda moment: moment <= since + span, cron.moments(schedule, since))
    assert schedule.latest(since, since + span) == max(passed, default=None)
