"""Years, quarters, months and days: as a filter writes them, and as an English question does."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from fivesteps.tables.english import NUMBER_WORDS, in_digits

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

MONTH = (
    r"(?:jan(?:uary)?|feb(?:r?ua?ry)?|mar(?:ch)?|apr(?:il)?|may(?! (?:i|we|you|have|be|not)\b)|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
YEAR = r"(?:19|20)\d\d\b"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_COUNT = rf"\d{{1,3}}|{'|'.join(NUMBER_WORDS)}"
_OF_YEAR = rf"(?:,? (?:of |in )?(?:(?P<year>{YEAR})|(?P<which_year>this|last) year))?"
_TO = r" ?(?:to|through|until|till|-|–) ?(?:the )?(?:end of )?"
_FORMS = [  # the first that fits wins
    r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b",
    rf"(?P<year>{YEAR})[ -]q(?P<quarter>[1-4])\b",
    rf"first (?P<opening_days>(?:{_COUNT})(?= days)|week)(?: days)? of (?P<month>{MONTH}){_OF_YEAR}",
    rf"{_DAY} (?:of )?(?P<month>{MONTH}){_OF_YEAR}",
    rf"{_DAY}(?=(?:{_TO}| and )\d\d?(?:st|nd|rd|th)? (?P<month>{MONTH}))",  # the 1 of "1 to 15 May"
    rf"(?P<month>{MONTH})(?: {_DAY})?{_OF_YEAR}",
    rf"q(?P<quarter>[1-4])\b{_OF_YEAR}",
    rf"(?P<quarter>{'|'.join(_ORDINALS)})[ -]quarter{_OF_YEAR}",
    rf"(?P<quarter>last|final) quarter(?= of ){_OF_YEAR}",
    rf"h(?P<half>[12])\b{_OF_YEAR}",
    rf"(?P<half>first|second|1st|2nd)[ -]half(?: of the year)?(?! of {MONTH}){_OF_YEAR}",
    rf"first (?P<opening>{_COUNT}) months{_OF_YEAR}",
    rf"(?:last|final) (?P<closing>{_COUNT}) months(?= of ){_OF_YEAR}",
    rf"(?:last|past|previous) (?P<count>{_COUNT}) (?P<unit>day|week|month)s\b(?! of)",
    r"(?P<back>this|last|previous|next) (?P<unit>week|month|quarter|year)\b(?! of)",
    r"(?P<back>today|yesterday)\b",
    r"(?P<so_far>ytd|year.to.date)\b",
    rf"(?P<year>{YEAR})",
]
_PERIOD = [re.compile(rf"\b{form}", re.IGNORECASE) for form in _FORMS]
_BEFORE_A_PERIOD = {
    "before|prior to|earlier than": "<",
    "after|later than": ">",
    "since|on or after|starting(?: in| from| on)?": ">=",
    "until|till|up to|through|by|on or before": "<=",
}


@dataclass(frozen=True)
class Period:
    """One period in a question: where it stands, and its parts by the names in _FORMS."""

    start: int
    end: int
    parts: dict[str, str]

    def days(self, today: date, latest: Callable[[], date]) -> tuple[date, date]:
        """Its first and last day. With no year, it is the last one to begin by the table's `latest` day."""
        if "so_far" in self.parts:
            return date(today.year, 1, 1), today
        if "unit" in self.parts or "back" in self.parts:
            return _relative(self.parts, today)
        if "year" in self.parts:
            return _in_year(self.parts, int(self.parts["year"]))
        if "which_year" in self.parts:
            return _in_year(self.parts, today.year - (self.parts["which_year"] == "last"))
        newest = latest()
        first, last = _in_year(self.parts, newest.year)
        if first > newest:
            return _in_year(self.parts, newest.year - 1)
        return first, last


@dataclass(frozen=True)
class Span:
    """Periods that make one condition, such as "from March to May" or "before 2026"."""

    start: int
    end: int
    operator: str  # as in a filter, or .. for a range
    periods: list[Period]

    @property
    def unit(self) -> str:
        """The length of its first period."""
        parts = self.periods[0].parts
        return next(
            (name for name in ("day", "month", "quarter") if name in parts), parts.get("unit", "year")
        )


def find_spans(text: str, year: str | None = None) -> list[Span]:
    """`year` is for periods that have none, if the text names none either."""
    spans: list[Span] = []
    for period in _find_periods(text, year):
        before = text[: period.start].lower()
        if spans and spans[-1].operator == "=":
            last = spans[-1]
            link = before[last.end :]
            between = re.search(r"between (the )?$", before[: last.start])
            if re.fullmatch(_TO, link) or (between and re.fullmatch(" and (the )?", link)):
                start = between.start() if between else last.start
                spans[-1] = Span(start, period.end, "..", [last.periods[0], period])
                continue
            if re.fullmatch(r",? ?(and|or|,|vs\.?|versus|with|than|compared (to|with)) (in )?", link):
                spans[-1] = Span(last.start, period.end, "=", [*last.periods, period])
                continue
        spans.append(_span_of(period, text))
    return spans


def _span_of(period: Period, text: str) -> Span:
    for phrases, operator in reversed(_BEFORE_A_PERIOD.items()):  # "on or after" comes before "after"
        found = re.search(
            rf"\b({phrases}) (the )?((end|start|beginning) of )?$", text[: period.start], re.IGNORECASE
        )
        if found:
            if found[4] and operator in ("<", ">"):  # "before the end of May" takes May in
                takes_in = (found[4].lower() == "end") == (operator == "<")
                operator += "=" if takes_in else ""
            return Span(found.start(), period.end, operator, [period])
    onwards = re.match(r" (onwards?|or later|and later)\b", text[period.end :], re.IGNORECASE)
    if onwards:
        return Span(period.start, period.end + onwards.end(), ">=", [period])
    return Span(period.start, period.end, "=", [period])


def _find_periods(text: str, year: str | None) -> list[Period]:
    periods: list[Period] = []
    for pattern in _PERIOD:
        for found in pattern.finditer(text):
            if all(found.end() <= each.start or found.start() >= each.end for each in periods):
                parts = {name: part.lower() for name, part in found.groupdict().items() if part}
                periods.append(Period(found.start(), found.end(), parts))
    periods.sort(key=lambda each: each.start)
    years = [period for period in periods if set(period.parts) == {"year"}]
    within = [period for period in periods if period.parts.keys().isdisjoint({"year", "which_year", "back"})]
    for place, period in enumerate(periods):  # "March to May 2026" gives March its year
        for other in [period, *periods[place:], *reversed(periods[:place])]:
            named = {name: part for name, part in other.parts.items() if name.endswith("year")}
            if named:
                period.parts.update(named)
                break
        else:
            if year:
                period.parts["year"] = year
    if len(years) == 1 and within and len(within) == len(periods) - 1:  # "in 2026, from June to August"
        return within
    return periods


def _in_year(parts: dict[str, str], year: int) -> tuple[date, date]:
    if "month" in parts:
        name = parts["month"]
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
        if "day" in parts:
            day = date(year, month, int(parts["day"]))
            return day, day
        if "opening_days" in parts:
            count = 7 if parts["opening_days"] == "week" else int(in_digits(parts["opening_days"]))
            return date(year, month, 1), date(year, month, count)
        return _months(year, month, 1)
    if "quarter" in parts:
        name = parts["quarter"]
        quarter = int(name) if name.isdigit() else _ORDINALS.get(name, 4)
        return _months(year, quarter * 3 - 2, 3)
    if "half" in parts:
        return _months(year, int(_ORDINALS.get(parts["half"], parts["half"])) * 6 - 5, 6)
    if "closing" in parts:
        count = int(in_digits(parts["closing"]))
        return _months(year, 13 - count, count)
    return _months(year, 1, int(in_digits(parts.get("opening", "12"))))


def _relative(parts: dict[str, str], today: date) -> tuple[date, date]:
    """Last month is the one before this. The last 30 days end today, and so do the last 3 months."""
    unit, back = parts.get("unit", "day"), {"this": 0, "today": 0, "next": -1}.get(parts.get("back", ""), 1)
    if "count" in parts:
        count = int(in_digits(parts["count"]))
        if unit == "month":
            return _months(today.year, today.month - count + 1, 1)[0], today
        days = count * 7 if unit == "week" else count
        return today - timedelta(days=days - 1), today
    if unit == "day":
        day = today - timedelta(days=back)
        return day, day
    if unit == "week":
        monday = today - timedelta(days=today.weekday() + 7 * back)
        return monday, monday + timedelta(days=6)
    length = _MONTHS_IN[unit]
    this_one = today.month - (today.month - 1) % length
    return _months(today.year, this_one - back * length, length)


def _months(year: int, month: int, count: int) -> tuple[date, date]:
    """The first and last day of `count` months. Month 0 is the December before."""
    starts = [divmod(year * 12 + month - 1 + ahead, 12) for ahead in (0, count)]
    first, after = (date(years, months + 1, 1) for years, months in starts)
    return first, after - timedelta(days=1)


def days_of(text: str) -> tuple[date, date]:
    """The first and last day of 2026, 2026-Q2, 2026-05 or 2026-05-31."""
    found = re.fullmatch(r"(?P<year>\d{4})(?:-Q(?P<quarter>[1-4])|-(?P<month>0?[1-9]|1[0-2]))?", text)
    if not found:
        day = date.fromisoformat(text)
        return day, day
    parts = {name: part for name, part in found.groupdict().items() if part}
    return _in_year(parts, int(parts["year"]))


def name_of(first: date, last: date) -> str | None:
    """What `days_of` reads as these days, if they are one period."""
    names = [f"{first}", f"{first:%Y-%m}", f"{first:%Y}-Q{(first.month + 2) // 3}", f"{first:%Y}"]
    return next((name for name in names if days_of(name) == (first, last)), None)
