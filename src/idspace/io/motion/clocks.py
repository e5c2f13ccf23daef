"""The column that places the rows of a joint table in time, and its unit."""

import re
from datetime import UTC, datetime

from idspace.errors import InputError
from idspace.io.text import column_key
from idspace.notes import note

# Seconds in each unit of time. A tick is the unit of Windows, and so of Kinect's timestamps.
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
TIME_SPELLINGS = {"sec": "s", "secs": "s", "seconds": "s", "msec": "ms", "millis": "ms", "milliseconds": "ms"}
TIME_SPELLINGS |= {"\N{MICRO SIGN}s": "us", "usec": "us", "microseconds": "us", "nanoseconds": "ns"}
USUAL_RATES = 12, 1200  # frames a second, from a slow depth camera to a fast laboratory

_UNITS = "|".join([*TIME_UNITS, *TIME_SPELLINGS])
# The titles of a column that places the rows in time, the most trusted first.
_CLOCKS = [
    re.compile(rf"time(?:_*[(\[]?(?P<unit>{_UNITS})[)\]]?)?"),
    re.compile(rf"(?:time_?stamp|date_?time|elapsed(?:_?time)?|t)(?:_*[(\[]?(?P<unit>{_UNITS})[)\]]?)?"),
    re.compile(r"(?P<unit>seconds|milliseconds)"),
    re.compile(r"(?P<unit>frame)(?:_*(?:#|no\.?|num|number|id|idx|index))?"),
]
_TIME_OF_DAY = re.compile(r"(?:(\d+):)?(\d\d?):(\d\d(?:[.,]\d+)?)")


def is_time_title(key: str) -> bool:
    """Whether a title, as `column_key` gives it, is "time" with or without a unit."""
    return bool(_CLOCKS[0].fullmatch(key))


def find_clock(titles: list[str]) -> tuple[int | None, str | None]:
    """The column of the times, and the unit that its title gives them."""
    for pattern in _CLOCKS:
        found = []
        for column, title in enumerate(titles):
            if match := pattern.fullmatch(column_key(title)):
                found.append((column, TIME_SPELLINGS.get(match["unit"], match["unit"])))
        if len(found) > 1:
            raise InputError(f"the header needs one time column, and has {len(found)}")
        if found:
            return found[0]
    return None, None


def clock_seconds(cell: str, line: int) -> float:
    """The seconds in a time such as 12:30:05.25, or in a date and time as ISO 8601 writes them."""
    if match := _TIME_OF_DAY.fullmatch(cell):
        hours, minutes, seconds = match.groups(default="0")
        return 3600 * float(hours) + 60 * float(minutes) + float(seconds.replace(",", "."))
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError as error:
        raise InputError(
            f"the time on line {line} is {cell[:40]!r}: write seconds, 12:30:05.25 or 2024-03-01T12:30:05.25"
        ) from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def infer_time_unit(step: float) -> str | None:
    """The unit of a time column that names none, from the time between its rows."""
    if step < 1:
        return "s"
    if step == 1:
        return None  # frame numbers, far more often than milliseconds at 1,000 frames a second
    for name, seconds in TIME_UNITS.items():
        rate = 1 / (step * seconds)
        if USUAL_RATES[0] <= rate <= USUAL_RATES[1]:
            note(
                f"time was taken to be in {name}, which gives {rate:.4g} frames a second; --rate overrides it"
            )
            return name
    return None
