"""The English words that shape a question. In another language, only values and figures are noticed."""

import re
from decimal import Decimal


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE)


EXCLUDING = _any_of(
    r"not|\w+n['’]t|non|never|neither|except|exclud\w+|without|outside|ignor\w+|besides|omit\w*|other than"
    r"|drop(?:ping)?|remov(?:e|ing)|skip(?:ping)?|minus|disregard\w*|no(?= \0)"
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

# What is split into groups.
EACH = _any_of("each|every")
BY = _any_of(r"(?:by|per|across|in terms of)(?! \w+ (?:other than|except|\0)| \0)")
BASIS = _any_of("by|in terms of")
PER = _any_of("per")
WHO = _any_of("who|whom|whose|where")
WHICH = _any_of(r"which(?: (?:kind|type|sort) of| of (?:the|our))?")
WHAT_OF = re.compile(r"^what (?!(?:kind|type|sort)\b)(?=\w+ of )")  # "what colour of car"
WHAT = _any_of(r"what(?: (?:kind|type|sort) of)?")
PERIODIC = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}
COMPARING = _any_of(r"compar\w+|versus|vs|respectively|separately|each|which|who|and how (?:many|much)")
GROUPING = _any_of(
    r"each|^(?:\W*\w+){0,3}\W*(?:which|who|whom|whose)|^(?:when|where)|break ?down|split|rank\w*|top|bottom"
    r"|compar\w+|versus|vs|trend|over time|respectively|separately|what (?:kind|type|sort)"
    r"|(?<!^)and how (?:many|much) (?:in|for|at|from|by|with)"
    r"|(?:most|least) (?:common|popular|frequent)|commonest|busiest|quietest"
)
_RANK = (
    r"(?<!at )(?:most|least)|top|bottom|best|worst"
    r"|(?!(?:inter|requ|harv|inv|sugg|prot|cont|for|dig|manif|midw|\w+thw)est)\w{3,}est"
)
RANKING = _any_of(_RANK)
CHOOSING = _any_of(r"(?:which|who) .*\b(?:more|less|fewer|higher|lower|longer|shorter)(?! than)")
ONLY_A_RANK = re.compile(rf"\W*(?:(?:and|what|how|about|which|who|one|is|was|has|had|the)\W+)*({_RANK})\W*")

# What is computed.
AVERAGE = _any_of(
    r"average\w*|mean|avg|typical(?:ly)?|usual(?:ly)?|normally|how (?:long|much) (?:does|is) an?"
)
STATISTICS = {"average": _any_of("average|mean|avg"), "median": _any_of("median|percentile")}
SUM = _any_of("total|altogether|overall|sum|combined|add up")
OF_TOTALS = _any_of(r"total|altogether|(?<!at )(?:most|least)(?! (?:expensive|costly|recent))")
TOTAL = _any_of(f"{SUM.pattern}|{OF_TOTALS.pattern}|how (?:much|far|long)")
DURATION = _any_of("take|takes|took|last|lasts|wait|average")
PRICE = _any_of("how much|what")
# A phrase that says what to measure follows, such as the weight of "the average weight".
QUANTITY = _any_of(
    r"average|mean|total|highest|lowest|largest|biggest|smallest|maximum|minimum|how much|sum of"
    r"|how(?= (?:long|far|old|heavy|fast|quickly|hot|cold|happy|satisfied))"
    r"|what(?:'s| is| was| are| were) (?:the|our|their|\0's)"
)
PER_UNIT = _any_of(r"per \w+")
HOW_MANY = _any_of(
    "how many|how often|number of|^count(?: of| the)?|(?:(?<=the )|(?<=a )|(?<=total ))count of"
)
# A phrase that says what is counted follows.
COUNTED = _any_of(
    rf"{HOW_MANY.pattern}|(?<!at )(?:most|fewest|least|(?<!or )more|fewer)"
    r"(?! (?:expensive|costly|recent|profitable|than|any\w*))"
)
ASKING = _any_of("what(?! about)|which|who|how(?! about)|give|show|tell")
ANY_ROWS = "rows records entries"
DISTINCT = _any_of("different|distinct|unique|separate")
COMMONEST = _any_of(r"(?:most|least) (?:common|popular|frequent|often)\w*|commonest")
BUSIEST = _any_of(
    r"busiest|quietest|(?:most|least) (?:active|busy)|(?:is|are|was|were) \w+ed (?:the )?(?:most|least)"
    r"|(?<!the )(?:most|least)(?=\W*$)"
)
DOING_MOST = _any_of(r"(?:\w+ed|made|took|gave|brought|drove)(?: in| us)? the (?:most|least)")  # an amount
OF_GROUPS = _any_of("top|bottom|best|worst")
ONE_ROW = _any_of("single|individual|ever|in one|maximum|minimum")
OF_ONE_ROW = _any_of("fee|price|bill|fine|fare|payout|tip|invoice")  # unlike revenue, which is a total
EXTREME = _any_of("max|maximum|min|minimum|peak|(?:the|our|their|s) (?:first|last)")
IN_TIME = _any_of("first|last(?! (?:the|longest))|latest|earliest|recent|newest")
LOW = _any_of(
    "min|minimum|least|fewest|lowest|smallest|shortest|cheapest|lightest|youngest|coldest|worst|quickest"
    "|first|earliest"
)
# Unlike "best" or "fastest", these point the same way whatever is measured.
TOP_END = _any_of("(?<!at )most|highest|largest|biggest|greatest|longest|heaviest|furthest|farthest|dearest")
BOTTOM_END = _any_of("(?<!at )least|fewest|lowest|smallest|shortest|lightest|cheapest")

# Where a word may name something that a table lacks. \0 stands for a value or another mention.
ADJECTIVE = re.compile(r"^how many .*\b(?:are|were) (\w+)\W*$")
OBJECT = re.compile(r"\b(?:for|on|by|from|with|about|via) (\w+)\b(?! \0)")
NO_VERB = re.compile(r"\b(\w+)\b(?! (?:the most|the least|more|less) )")  # unlike "lost the most time"
THE_OTHERS = _any_of("the (?:others?|rest|remaining)")

# Code makes no filter of these. The model must, with `where`.
SEASONS = ("spring", "summer", "autumn", "winter")
VAGUE_TIMES = _any_of(
    rf"{'|'.join(SEASONS)}|weekends?|weekdays?|mornings?|afternoons?|evenings?|recently"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|(?:first|last|second|final) (?:\w+ )?(?:half|weeks?|days|months)"
    r"|(?:year|quarter|month|week|day) (?:before|after|earlier|later)(?=\W*$)"
    r"|(?:following|preceding|prior) (?:year|quarter|month|week|day)|christmas|easter|holidays?"
    r"|\d\d?:\d\d|\d\d?[./]\d\d?[./]\d{2,4}"
)

_SMALLER = "less|fewer|lower|smaller|shorter|cheaper|lighter|younger|slower|worse"
_LARGER = "more|greater|higher|larger|bigger|longer|further|farther|heavier|older|dearer|faster|better"
BEFORE_A_NUMBER = {
    "at least|no less than|no fewer than|not less than|minimum of|>=": ">=",
    "at most|no more than|not more than|no longer than|up to|within|maximum of|<=": "<=",
    f"(?:{_SMALLER}) than|under|below|<": "<",
    rf"(?:{_LARGER}) than|over|above|exceed\w*|beyond|upwards of|in excess of|>": ">",
}
AFTER_A_NUMBER = {
    f"{_LARGER}|over|above|up": ">=",
    f"{_SMALLER}|under|below": "<=",
}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
OTHER_NUMBERS = {"once": 1, "twice": 2, "a dozen": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40}
OTHER_NUMBERS |= {"fifty": 50, "sixty": 60, "ninety": 90}
MULTIPLES = {"hundred": 100, "k": 1000, "thousand": 1000, "million": 1000000}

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

# Where a noun phrase starts and ends.
COMMON_NOUNS = frozenset("day days week month months year years time money value long rows".split())  # noqa: SIM905
FILLERS = frozenset({"total", "overall", "combined", "different", "distinct", "unique", "separate", "single"})
FILLERS |= {"typical", "usual", "average"}
PAST = frozenset(
    "came went got took sold spent brought bought drove ran saw gave sent kept fell flew rode won has".split()  # noqa: SIM905
)
BEING = frozenset({"is", "are", "was", "were", "been", "be", "get", "got"})
PLURAL = re.compile(r"\w+[^sui]s|people|children|women|men|staff")

# Words that fit any column of people or places.
ANYONE = frozenset("person people staff employee worker member place location site group".split())  # noqa: SIM905
# Words in the names of the columns that "from Bonn" and "to Bonn" may mean.
ENDS = {
    "from": frozenset({"from", "origin", "source", "start", "departure", "pickup"}),
    "to": frozenset({"to", "destination", "end", "arrival", "dropoff"}),
}
A_ROLE = re.compile(r"\w{3,}(?:er|or|ist|ant|ent|ian|ee|man)s?|vet|rep|chef|nurse|coach|name")
OUTSIDERS = frozenset({"customer", "client", "supplier", "vendor", "author", "owner", "patient", "donor"})

ONLY_ENGLISH = _any_of("what|which|how|who|the|many|much|and|with|from|show")
YES = frozenset({"yes", "y", "true", "t"})
NO = frozenset({"no", "n", "false", "f"})

_CUES = [EXCLUDING, EXCLUDED, RANKING, AVERAGE, TOTAL, EXTREME, COMPARING, STATISTICS["median"]]
_CUES += [_any_of(f"{_SMALLER}|{_LARGER}|apart|aside|leaving|nor|trend|above|{'|'.join(NUMBER_WORDS)}")]
_IRREGULAR = {"children": "child", "women": "woman", "men": "man", "mice": "mouse", "geese": "goose"}
_IRREGULAR |= {"paid": "pay", "spent": "spend", "sold": "sell", "withdrawn": "withdraw", "taxis": "taxi"}
_ENDINGS = re.compile(
    r"(?<=\w{3})(at(ions?|ed|ing|es?)|(?<=[ts])ions?|(?<=[vwst])als?|ments?|y?ings?|ies|ied|ed|es|ly|e|s|y)$"
)


def is_a_cue(word: str) -> bool:
    return any(cue.fullmatch(word) for cue in _CUES)


def stem(word: str) -> str:
    """Crude, but the same for pony and ponies, loaf and loaves, or cancelled and cancellations."""
    word = re.sub(r"(?<=oa|el|al)ves$", "f", _IRREGULAR.get(word, word))
    return re.sub(r"(\w)\1$", r"\1", _ENDINGS.sub("", word))


def in_digits(figure: str) -> str:
    """For 1,500, three, twice, 2k, or the "an" of "an hour"."""
    figure = figure.lower().replace(",", "")
    for word, factor in MULTIPLES.items():
        if figure.endswith(word):
            return f"{(Decimal(in_digits(figure.removesuffix(word).strip())) * factor).normalize():f}"
    if figure in NUMBER_WORDS:
        return str(NUMBER_WORDS.index(figure))
    worded = OTHER_NUMBERS | {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5}
    return str(worded.get(figure, figure))
