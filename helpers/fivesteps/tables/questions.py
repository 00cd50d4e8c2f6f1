"""A conversation's questions, as the tools read them: what each names, and the words that are left."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fivesteps.tables import english
from fivesteps.tables.columns import words
from fivesteps.tables.mentions import TAKEN, Mention, Reader, find_mentions
from fivesteps.tables.queries import Queries

_MOST_QUESTIONS = 6  # how far back a follow-up reaches
_LONGEST_PHRASE = 4  # words


@dataclass(frozen=True)
class Question:
    mentions: list[Mention]
    rest: str  # in lower case, with TAKEN for each mention, so that "first quarter" can't mislead
    is_english: bool
    table_stems: set[str]  # of the table's name, which may say what a row is

    @property
    def words(self) -> list[str]:
        return re.findall(rf"[^\W_]+(?:'\w+)?|{TAKEN}", self.rest)

    @property
    def follows_on(self) -> bool:
        """Whether it leans on the question before. In another language, it may."""
        is_a_scrap = len(self.rest.split()) <= 4 and not english.STANDING_ALONE.match(self.rest)
        return is_a_scrap or not self.is_english or bool(english.FOLLOWING_ON.search(self.parts[0].rest))

    @property
    def parts(self) -> list["Question"]:
        """Two, for "How many were there, and what did they cost?"."""
        return [replace(self, rest=part) for part in english.NEXT_PART.split(self.rest)]

    def phrases_after(self, cue: re.Pattern[str]) -> list[list[str]]:
        """The noun and the words that describe it, such as "late orders" after "how many"."""
        phrases = []
        for found in cue.finditer(self.rest):
            following = re.split(rf"\w+n't|[^\w {TAKEN}-]", self.rest[found.end() :])[0]
            phrases.append(_noun_phrase(re.findall(rf"\w+|{TAKEN}", following)))
        return [phrase for phrase in phrases if phrase]


def _noun_phrase(following: list[str]) -> list[str]:
    phrase: list[str] = []
    for word in following[:_LONGEST_PHRASE]:
        if word in english.FILLERS and not phrase:
            continue
        is_a_verb = word in english.PAST or (bool(phrase) and word.endswith("ed") and word != "speed")
        if is_a_verb or (word in english.COMMON and word not in english.COMMON_NOUNS):
            break
        phrase.append(word)
        if english.PLURAL.fullmatch(word):
            break
    return phrase


def read_questions(texts: Sequence[str], queries: Queries) -> list[Question]:
    """In their order. A month takes the year of an earlier question."""
    questions: list[Question] = []
    year = None
    for text in texts[-_MOST_QUESTIONS:]:
        reader = Reader(text, queries.columns, queries.table_name)
        mentions = find_mentions(reader, year)
        rest = re.sub(f"{TAKEN}+", TAKEN, reader.rest).lower().replace("’", "'")
        rest = english.HOW_MANY_KINDS.sub(r"\1 different \2 types", rest)
        if not any("rate" in words(column.name).split() for column in queries.columns):
            rest = re.sub(rf"{TAKEN} rates?\b", f"{TAKEN} proportion", rest)  # the refund rate
        questions.append(Question(mentions, rest, reader.is_english, reader.table_stems))
        for span in [mention.span for mention in mentions if mention.span]:
            year = span.periods[-1].parts.get("year", year)
    return questions


def thread(questions: Sequence[Question]) -> list[Question]:
    """The latest question, and then those that it follows on from, going back."""
    found = []
    for question in reversed(questions):
        found.append(question)
        if not question.follows_on:
            break
    return found
