"""Dates as English text writes them."""

import re
from datetime import date

_MONTHS = "january february march april may june july august september october november december"
_NUMBERS = {
    name: number
    for number, month in enumerate(_MONTHS.split(), 1)
    for name in (month, month[:3], month[:4])
}
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]+)", r"(?P<year>\d{4})"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"(?:(?:(?:the )?{_DAY} (?:of )?)?{_MONTH} (?:of )?)?{_YEAR}",
        rf"(?:[a-z]+day )?{_MONTH} {_DAY} {_YEAR}",
        rf"[a-z]+day {_DAY} {_MONTH} {_YEAR}",
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
    )
]


def iso_date(text: str) -> str | None:
    """`1867-11-07`, `1867-11` or `1867`. None for what is vague, or ambiguous as 01/02/2003 is."""
    words = " ".join(re.sub("[,.]", " ", text.lower()).split())
    if not (found := next(filter(None, (form.fullmatch(words) for form in _FORMS)), None)):
        return None
    year, month, day = found.group("year", "month", "day")
    try:
        whole = date(int(year), _NUMBERS.get(month) or int(month or 1), int(day or 1))
    except ValueError:
        return None
    return whole.isoformat()[: 10 if day else 7 if month else 4]
