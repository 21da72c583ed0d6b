"""Dates as spreadsheets spell them, rewritten so that the worker can count a tweet at its time."""

import functools
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum

from tweetmood.records.times import unix_seconds

_NUMBERS_FIRST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2}")
_CLOCK = re.compile(r"[\sT](\d{1,2}):([0-5]\d)(?::([0-5]\d))?(?![\d:])")
_EXCEL_DAYS = re.compile(r"[3-6]\d{4}([.,]\d+)?")  # 1982 to 2091.
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNLIKELY_YEAR = datetime(1904, 1, 1)


class DateOrder(StrEnum):
    AUTO = "auto"
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    AS_TYPED = "as-typed"


def order_of(dates: Iterable[str]) -> DateOrder:
    """AUTO where no date shows which of its numbers is the day."""
    for date in dates:
        if numbers := _NUMBERS_FIRST.match(date):
            if int(numbers[1]) > 12 or (numbers[2] == "." and int(numbers[3]) <= 12):
                return DateOrder.DAY_FIRST
            if int(numbers[3]) > 12:
                return DateOrder.MONTH_FIRST
    return DateOrder.AUTO


def readable(date: str, order: DateOrder) -> str:
    """Raises ValueError, with the cause, where the date is unknown or has two readings."""
    if order is DateOrder.AS_TYPED or unix_seconds(date) is not None:
        return date
    if _EXCEL_DAYS.fullmatch(date):
        seconds = round(float(date.replace(",", ".")) * 86_400)
        return (_EXCEL_EPOCH + timedelta(seconds=seconds)).isoformat()
    numbers, own = _NUMBERS_FIRST.match(date), order_of([date])
    if numbers and order is own is DateOrder.AUTO and int(numbers[1]) != int(numbers[3]):
        raise ValueError("could have its day or its month first")
    if DateOrder.AUTO not in (order, own) and own is not order and numbers and numbers[2] != ".":
        raise ValueError(f"is not {order}")
    chosen = own if order is DateOrder.AUTO else order
    return _parsed(date, day_first=bool(numbers) and chosen is DateOrder.DAY_FIRST).isoformat()


def _parsed(date: str, day_first: bool) -> datetime:
    """dateutil costs more than the rest of a row, so it is asked once for each hour."""
    date, past_the_hour = date[:100], timedelta()
    if clock := _CLOCK.search(date):
        past_the_hour = timedelta(minutes=int(clock[2]), seconds=int(clock[3] or 0))
        date = f"{date[: clock.end(1)]}:00{':00' * bool(clock[3])}{date[clock.end() :]}"
    return _parsed_whole(date, day_first) + past_the_hour


@functools.lru_cache(maxsize=2**14)
def _parsed_whole(date: str, day_first: bool) -> datetime:
    from dateutil import parser

    try:
        moment: datetime = parser.parse(
            date, default=_UNLIKELY_YEAR, dayfirst=day_first, tzinfos=_zone
        )
    except (ValueError, OverflowError):
        moment = _UNLIKELY_YEAR
    if moment.year == _UNLIKELY_YEAR.year:
        raise ValueError("is no whole date in a known time zone")
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    """Left alone, dateutil would guess a zone's name from this machine's, or drop it."""
    if name and offset is None:
        raise ValueError(name)
    return offset
