"""The English words that shape a question. In another language, only values and figures are noticed."""

import re


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE)


EXCLUDING = _any_of(
    r"not|\w+n['’]t|non|never|neither|except|exclud\w+|without|outside|ignor\w+|besides|omit\w*|other than"
    r"|(?:apart|aside) from|(?:leav\w+|left) (?:out|aside)|(?:all|every\w*|any\w*)(?: \w+)? but"
)
EXCLUDED = re.compile(  # after a value
    r"(?: \w+)?(?: are| is)? (?:excluded|left out|out(?! of)|aside|removed|ignored)\b(?=[,.?]|$)",
    re.IGNORECASE,
)
FOLLOWING_ON = _any_of(
    r"^(?:and|but|now|only|just|also)|(?:what|how) about|same|instead|those|these|them|they|their|that|it|its"
    r"|he|she|his|her|him|then|(?<!are )(?<!were )(?<!is )there(?! (?:are|were|is))"
)
GROUPING = _any_of(
    r"each|every|per|by|which|who|whom|whose|when|where|break\w*|split|across|compar\w+|versus|vs|rank\w*"
    r"|daily|weekly|monthly|quarterly|yearly|annual\w*|trend|over time|respectively|separately"
    r"|(?<!other )than(?! [$€£]?\d)"
)
RANKING = _any_of(
    r"(?<!at )(?:most|least)|top|bottom|best|worst|(?!(?:inter|requ|harv|inv|sugg|prot|cont)est)\w{3,}est"
)
STATISTICS = {"average": _any_of("average|mean|avg"), "median": _any_of("median|percentile")}
TOTALS = _any_of(r"total|altogether|(?<!at )(?:most|least)(?! (?:expensive|costly|recent))")
# The word that says what to measure, such as the weight of "the average weight".
QUANTITY = re.compile(
    r"\b(?:average|mean|total|highest|lowest|maximum|minimum|how much|what (?:is|was) the)(?= ([a-z]+))"
)
AMOUNT = _any_of("how (?:much|far|long)|sum|combined|add up")
# The word that says what is counted. It is empty where a value stood, as in "the most dogs".
COUNTED = re.compile(
    r"\b(?:how many|how often|number of|count(?: of| the)?|most|fewest|least)"
    r" (?!expensive|costly|recent|common|popular|frequent|often)(\w*)(?![\w'’])"
)
ASKING = _any_of("what|which|who|how|give|show|tell")  # so the question is in English
ANY_ROWS = "rows records entries lines times"
DISTINCT = _any_of("different|distinct|unique|separate")
COMMONEST = _any_of(r"(?:most|least) (?:common|popular|frequent|often)\w*|commonest")
OF_GROUPS = _any_of("top|bottom|best|worst|busiest|quietest")
EXTREME = _any_of("max|maximum|min|minimum|peak|(?:the|our|their|s) (?:first|last)")
IN_TIME = _any_of("when|date|first|last|latest|earliest|recent|newest|oldest")
LOW = _any_of(
    "min|minimum|least|lowest|smallest|shortest|cheapest|lightest|youngest|slowest|quickest|first|earliest"
)
# Code makes no filter of these. The model must, with `where`.
VAGUE_AMOUNTS = _any_of(r"(?:[\d.]+|an?|one|two|three) ?(?:k|thousand|million|hours?)")
VAGUE_TIMES = _any_of(
    r"spring|summer|autumn|winter|weekends?|weekdays?|mornings?|afternoons?|evenings?|recently"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|(?:first|last|second|final) (?:\w+ )?(?:half|weeks?|days|months)"
    r"|\d\d?:\d\d|\d\d?[./]\d\d?[./]\d{2,4}"
)

_SMALLER = "less|fewer|lower|smaller|shorter|cheaper|lighter|younger|slower|worse"
_LARGER = "more|greater|higher|larger|bigger|longer|further|farther|heavier|older|dearer|faster|better"
BEFORE_A_NUMBER = {
    "at least|no less than|no fewer than|not less than|minimum of|>=": ">=",
    "at most|no more than|not more than|no longer than|up to|maximum of|<=": "<=",
    f"(?:{_SMALLER}) than|under|below|<": "<",
    rf"(?:{_LARGER}) than|over|above|exceed\w*|in excess of|>": ">",
}
AFTER_A_NUMBER = {
    f"{_LARGER}|over|above|up": ">=",
    f"{_SMALLER}|under|below": "<=",
}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905

# A value that is one of these is named only when written as the table writes it, or beside its column.
COMMON = frozenset(
    """
    a about across all also altogether an and any are as at average be been best between both but by
    calendar can could count data day days did different do does done during each else every few first for
    from full get give got had has have high higher highest how i if in is it its large last least leave
    left less list long low lower lowest made make many may me mean money month months more most much my new
    no none not number of off on one only or other others our out over overall per please rows same second
    see short should show since single small so some sum table take tell than that the their them there
    these they third this those throughout time to together took top total two under up us value was we week
    were what when where which who whole will with would year years yes you
    """.split()  # noqa: SIM905
)
YES = frozenset({"yes", "y", "true", "t"})
NO = frozenset({"no", "n", "false", "f"})

_ENDINGS = re.compile(r"(?<=\w{3})(ations?|ments?|ings?|ies|ied|ed|es|ly|e|s|y)$")


def stem(word: str) -> str:
    """Crude, but the same for pony and ponies, or for cancelled and cancellations."""
    return re.sub(r"(\w)\1$", r"\1", _ENDINGS.sub("", word))


def in_digits(figure: str) -> str:
    if figure.lower() in NUMBER_WORDS:
        return str(NUMBER_WORDS.index(figure.lower()))
    return figure.replace(",", "")
