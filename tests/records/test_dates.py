import random
from datetime import datetime, timedelta, timezone

import pytest

from tweetmood.records.dates import DateOrder, readable


@pytest.mark.parametrize(
    ("spelling", "order"),
    [
        ("%m/%d/%Y %H:%M:%S", DateOrder.MONTH_FIRST),
        ("%m/%d/%Y %I:%M %p", DateOrder.MONTH_FIRST),
        ("%d.%m.%Y %H:%M:%S.%f", DateOrder.DAY_FIRST),
        ("%d/%m/%Y %H:%M %z", DateOrder.DAY_FIRST),
        ("%d/%m/%Y %I %p +05:30", DateOrder.DAY_FIRST),
        ("%H:%M:%S %d %B %Y", DateOrder.AUTO),
        ("%b %d, %Y, %I:%M:%S %p", DateOrder.AUTO),
    ],
)
def test_every_moment_is_read_as_it_was_written(spelling, order):
    chance, zone = random.Random(spelling), timezone(timedelta(hours=5, minutes=30))
    start = datetime(2026, 12, 12, tzinfo=zone)
    for _ in range(300):
        written = (start + timedelta(seconds=chance.uniform(0, 2 * 86_400))).strftime(spelling)
        expected = datetime.strptime(written, spelling.replace("+05:30", "%z"))
        assert readable(written, order) == expected.isoformat()


@pytest.mark.parametrize("written", ["12/13/2026 9:61", "12/13/2026 25:05", "12/13/2026 9:05:75"])
def test_a_time_that_no_clock_shows_is_refused(written):
    with pytest.raises(ValueError, match="no whole date"):
        readable(written, DateOrder.MONTH_FIRST)
