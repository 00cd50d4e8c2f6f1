"""Signs that a call answers some other question than the one that was asked. Each is a sentence."""

from collections.abc import Sequence

from fivesteps.tables import english
from fivesteps.tables.aggregation import Aggregation
from fivesteps.tables.conditions import Condition
from fivesteps.tables.filters import Filter
from fivesteps.tables.likeness import names_column
from fivesteps.tables.measures import counts_rows
from fivesteps.tables.mentions import without_mentions
from fivesteps.tables.queries import Queries
from fivesteps.tables.wording import measure_words


def ignored(waived: list[Condition], where: list[Filter], asked: Aggregation) -> list[str]:
    """What the latest question names, and the call neither filters nor groups by."""
    names = []
    for condition in waived:
        mention = condition.mention
        covered = {each.column for each in where}
        if mention.operator == "=":
            covered |= {group.column for group in asked.groups}
        if condition.is_new and covered.isdisjoint(mention.columns):
            names.append(repr(mention.text))
    if not names:
        return []
    return [f"The question names {' and '.join(names)}, which this figure ignores."]


def other_measure(questions: Sequence[str], asked: Aggregation, queries: Queries) -> list[str]:
    """A sum where a median was wanted, say, or minutes where a weight was."""
    question, measured = " ".join(questions[-1:]), asked.column
    for function, pattern in english.STATISTICS.items():
        found = pattern.search(question)
        if found and function != asked.function and not (measured and pattern.search(measured.name)):
            return [f"The question names {found[0]!r}, which this figure ignores."]
    if asked.groups and asked.function in ("min", "max") and english.TOTALS.search(question):
        return ["This compares single rows, and not totals."]
    if measured and names_column(" ".join(questions), measured):
        return []
    rest = without_mentions(question, queries.columns).lower()
    for word in english.QUANTITY.findall(rest) + english.COUNTED.findall(rest):
        is_known = counts_rows(word, queries) or any(names_column(word, each) for each in queries.columns)
        if word and not (is_known or word in english.COMMON or english.RANKING.match(word)):
            return [f"No column is called {word!r}. This is the {measure_words(asked.function, measured)}."]
    return []
