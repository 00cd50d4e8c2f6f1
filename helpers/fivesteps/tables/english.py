"""The English words that shape a question. In another language, only values and figures are noticed."""

import re
from decimal import Decimal


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE)


EXCLUDING = _any_of(
    r"not|\w+n['’]t|non|never|neither|except|exclud\w+|without|outside|ignor\w+|besides|omit\w*|other than"
    r"|drop(?:ping)?|remov(?:e|ing)|skip(?:ping)?|minus|disregard\w*|no(?= \0)|(?:yet|still) to"
    r"|(?:apart|aside) from|(?:leav\w+|left) (?:out|aside)|(?:all|every\w*|any\w*)(?: \w+)? but"
)
EXCLUDED = re.compile(  # after a value
    r"(?: \w+)?(?: are| is)? (?:excluded|left out|(?:taken|kept) out|aside|removed|ignored)\b(?=[,.?]|$)",
    re.IGNORECASE,
)
# Before and after a value that sets no condition: "including refunds", "paid or not".
EVEN_IF = re.compile(
    r"\b(?:whether or not|regardless of whether"
    r"|(?<!not )(?<!n't )(?<!only )(?<!without )(?<!and )including|even if)"
    r"(?: (?:the|any|those|that|it|they|is|are|was|were|have|has|been))* $",
    re.IGNORECASE,
)
BOTH_WAYS = _any_of(r"(\w+) (?:and|or) (?:un|non-?|not )\1|(?:un|non-?)(\w+) (?:and|or) \2")
OR_NOT = re.compile(r"(?: yet)? or (?:not|otherwise)\b(?! \0)", re.IGNORECASE)
FOLLOWING_ON = _any_of(
    r"^(?:(?:ok|okay|thanks)\W+)?(?:and|but|now|only|just|also)|(?:what|how) about|same|instead"
    r"|those|these|them|they|their|its|he|she|his|her|him|then|it(?! (?:take|took|cost))"
    r"|(?:of|in|for|at|is|was|does|did|break|split) that|that(?=\W*$| (?:day|week|month|quarter|year|one))"
    r"|(?<!are )(?<!were )(?<!is )there(?! (?:are|were|is|been))"
)
STANDING_ALONE = re.compile(  # however short it is
    r"(?:how many|number of|total|which) (?!(?:in|at|for|by|from|on|with|is|are|was|were|did|ha\w+)\b)"
)
ONLY_A_VALUE = re.compile(r"\W*(?:(?:and|what|how|about|only|just|now|in|at|on|for|from|the)\W+)*")
NEXT_PART = re.compile(r",? and (?=what|how|the (?:total|average|number))")  # of two questions in one

# What is split into groups.
EACH = _any_of("each|every")
BY = _any_of(r"(?:by|per|across|in terms of)(?! \w+ (?:other than|except|\0)| \0)")
BASIS = _any_of("by|in terms of|in(?= (?:minutes|hours|kg|kilos|tonnes|km|miles))")
PER = _any_of("per")
PER_PERIOD = _any_of("(?:per|an?) (?:day|week|month|quarter|year)|average (?:daily|weekly|monthly|yearly)")
HOW_MUCH = _any_of("how much")
WHO = _any_of("who|whom|whose|where")
ASKING_WHO = re.compile(r"(?:^|[,.?!:;-] |\b(?:me|us|know|out|see|and|so|to|for|from|with) )who(?:m|se)?\b")
AT_WORK = _any_of(r"work\w*|serv(?:e|ed|es|ing)|handl\w+|operat\w+|process\w+|on (?:duty|shift)|in charge")
WHICH = _any_of(r"which(?: (?:kind|type|sort) of| of (?:the|our))?")
KIND_OF = _any_of("(?:kind|type|sort) of")
WHAT = _any_of(r"what(?: (?:kind|type|sort) of)?")
PERIODIC = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}
COMPARING = _any_of(r"compar\w+|versus|vs|respectively|separately|each|which|who|and how (?:many|much)")
GROUPING = _any_of(
    r"each|^(?:\W*\w+){0,3}\W*(?:which|who|whom|whose)|^(?:when|where)|break ?down|split|rank\w*|top|bottom"
    r"|compar\w+|versus|vs|trend|over time|respectively|separately|what (?:kind|type|sort)"
    r"|^what (?:do|does|did)(?= .* (?<!at )(?:most|least)(?: often| on| of)?\W*$)"
    r"|(?<!^)and how (?:many|much) (?:in|for|at|from|by|with)"
    r"|(?:most|least) (?:common|popular|frequent)|commonest|busiest|quietest"
)
_RANK = (
    r"(?<!at )(?:most|least)|top|bottom|best|worst"
    r"|(?!(?:inter|requ|harv|inv|sugg|prot|cont|for|dig|manif|midw|\w+thw)est)\w{3,}est"
)
RANKING = _any_of(_RANK)
_SMALLER = "less|fewer|lower|smaller|shorter|cheaper|lighter|younger|slower|worse|weaker|colder|quieter"
_LARGER = (
    "more|greater|higher|larger|bigger|longer|further|farther|heavier|older|dearer|faster|better|stronger"
    "|warmer|hotter|taller|wider|deeper|busier|quicker"
)
CHOOSING = _any_of(rf"(?:which|who) .*\b(?<!or )(?:{_SMALLER}|{_LARGER})(?! than)")
ONLY_A_RANK = re.compile(rf"\W*(?:(?:and|what|how|about|which|who|one|is|was|has|had|the)\W+)*({_RANK})\W*")

# What is computed.
AVERAGE = _any_of(
    r"average\w*|mean|avg|typical(?:ly)?|usual(?:ly)?|normally|how (?:long|much) (?:does|is) an?"
    "|how long do(?:es)?"
)
MEAN = _any_of("average|mean|avg")
SUM = _any_of("total|altogether|overall|sum|combined|add up")
OF_TOTALS = _any_of(r"total|altogether|(?<!at )(?:most|least)(?! (?:expensive|costly|recent))")
TOTAL = _any_of(f"{SUM.pattern}|{OF_TOTALS.pattern}|how (?:much|far|long)")
DURATION = _any_of("take|takes|took|last|lasts|wait|average")
PRICE = _any_of("how much|what")
# A phrase that says what to measure follows, such as the weight of "the average weight".
QUANTITY = _any_of(
    r"average|mean|total|highest|lowest|largest|biggest|smallest|maximum|minimum|how much(?: \w+'s)?|sum of"
    r"|how(?= (?:long|far|old|heavy|fast|quickly|hot|cold|happy|satisfied))"
    r"|what(?:'s| is| was| are| were) (?:the|our|their|\0's)"
)
SHARE = re.compile(r"\b(?:percent(?:age)?|per cent|share|proportion|fraction)\b|%")
# The share that meets a condition within each group, and not each group's share of the whole.
RATE = re.compile(
    rf"\0 proportion\b|(?:{SHARE.pattern}).* (?:are|were|is|was|had|have|get|got)(?: \w+){{0,2}} \0"
)
OWING = _any_of(
    r"ow(?:e[sd]?|ing)|outstanding|unpaid|unsettled|overdue|(?:in )?arrears|(?:yet|still) to (?:pay|be paid)"
    r"|(?:still|payments?|money) due|debts?"
)
WE_TAKE_IN = _any_of(
    r"we(?:'ve| have)? (?:sold|sell|resold|resell|earn|earned|charged?)"
    r"|revenue|income|takings|turnover|resale"
)
WE_PAY_OUT = _any_of(
    r"we(?:'ve| have)? (?:spen[dt]|pay|paid|buy|bought)(?! out| back)|costs? us"
    r"|(?:is|does|did) \0 (?:get )?paid"
)
# What the money went on follows: "spent on repairs", "spent repairing".
SPENT_ON = _any_of(r"(?:spen[dt]|spending|paid|pay)(?: (?:on|for)(?: the| our)?|(?= (?!dur)\w{3,}ing\b))")
STANDING_COUNT = re.compile(r"how many \0 do(?:es)? (?:we|\0|the \w+)(?: still| now| \w+ly)? (\w+)")  # we own
# What no call can give.
UNCOMPUTED = _any_of(
    r"median|percentile|standard deviation|variance|correlat\w+|forecast|predict\w*|weekends?|weekdays?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days|days? of (?:the )?week|(?:time|hour) of (?:the )?day"
    r"|what time(?= (?:do|does|did|are)\b)"
)
IN_A_UNIT = re.compile(r"\b(?:how many|number of|total|average|most|fewest|in) (\w+s|kg|km)\b")
PER_UNIT = _any_of(r"per \w+")
HOW_MANY = _any_of(
    "how many|how often|number of|there any|^count(?: of| the)?|(?:(?<=the )|(?<=a )|(?<=total ))count of"
)
# A phrase that says what is counted follows.
COUNTED = _any_of(
    rf"{HOW_MANY.pattern}|(?<!at )(?:most|fewest|least|(?<!or )more|fewer)"
    r"(?! (?:expensive|costly|recent|profitable|than|any\w*))"
)
ASKING = _any_of("what(?! about)|which|who|how(?! about)|give|show|tell")
ANY_ROWS = "rows records entries"
DISTINCT = _any_of("different|distinct|unique|separate")
HOW_MANY_KINDS = re.compile(r"(how many|number of) (?:\w+ )?(?:kind|type|sort)s of (\w+?)(?:(?<!s)s)?\b")
HOW_MANY_DIFFERENT = _any_of(rf"(?:{HOW_MANY.pattern}) (?:{DISTINCT.pattern})")
COMMONEST = _any_of(r"(?:most|least) (?:common|popular|frequent|often)\w*|commonest")
BUSIEST = _any_of(
    r"busiest|quietest|(?:most|least) (?:active|busy)|(?:is|are|was|were|gets?) \w+ed (?:the )?(?:most|least)"
    r"|(?<!the )(?:most|least)(?=\W*$)"
)
DOING_MOST = _any_of(r"(?:\w+ed|made|took|gave|brought|drove)(?: in| us)? the (?:most|least)")  # an amount
OF_GROUPS = _any_of("top|bottom|best|worst")
ONE_ROW = _any_of("single|individual|ever|in one|maximum|minimum")
OF_ONE_ROW = _any_of("fee|price|bill|fine|fare|payout|tip|invoice")  # unlike revenue, which is a total
EXTREME = _any_of("max|maximum|min|minimum|peak|(?:the|our|their|s|^when .*) (?:first|last)")
IN_TIME = _any_of("first|last(?! (?:the|longest))|latest|earliest|recent|newest")
LOW = _any_of(
    "min|minimum|least|fewest|lowest|smallest|shortest|cheapest|lightest|youngest|coldest|worst|quickest"
    "|first|earliest"
)
BOTH_ENDS = _any_of(r"(?:\w+est|min|max|minimum|maximum) and (?:the )?(?:\w+est|min|max|minimum|maximum)")
# Unlike "best" or "fastest", these point the same way whatever is measured.
ENDS_OF_A_RANKING = {
    "highest": _any_of(
        r"(?<!at )most(?! (?:afford|econom|efficien|recent|reliab|punctual|quick|cheap|rare)\w*)|highest"
        "|largest|biggest|greatest|longest|heaviest|furthest|farthest|dearest|priciest|busiest|commonest"
        r"|best.sell\w+"
    ),
    "lowest": _any_of(
        r"(?<!at )least(?! (?:afford|econom|efficien|recent|reliab|punctual)\w*)|fewest|lowest|smallest"
        r"|shortest|lightest|cheapest|quietest|rarest|worst.sell\w+"
    ),
}

# These do too, unless a column holds speeds.
ENDS_IN_TIME = {"quickest": "lowest", "fastest": "lowest", "slowest": "highest"}

# Where a word may name something that a table lacks. \0 stands for a value or another mention.
BEFORE_A_STATE = re.compile(r"^(?!wh).*\b(?:is|are|was|were|been|be|got)(?: not| still| ever)? $")
BEFORE_A_STUFF = re.compile(r"\b(?:how much|total|\w+ of) $")
BEFORE_AN_OBJECT = re.compile(
    r"\b(?:for|on|by|from|with|about|via|in|per|each|(?:due|owing) to|because of) $"
    r"|how many .* an? $"
)
WHO_IS = _any_of(r"who(?:'s| is| was) (?:the|our)(?: most \w+| \w+est| top| best)?")
LOOSE_NEGATION = re.compile(r"how many [^,.?]*?\b((?:\w+n't|not|never) \w[^\0,.?]*)(?=[,.?]|$)")
ONLY_SOME = re.compile(r"(?:re|un|mis|over|under)\w{3,}ed")  # reprinted, unsold: never what every row records
LINK_TO_A_MENTION = re.compile(
    r"(?: (?:up|out|off))?(?: (?:by|at|in|on|to|from|for|with|during))?(?: the)? \0"
)
LEAVING = re.compile(r"\b(?:leav\w+|tak\w+|keep\w*)(?: the)? $", re.IGNORECASE)  # and then a value, and "out"
NO_VERB = re.compile(r"\b(\w+)\b(?! (?:the most|the least|more|less) )")  # unlike "lost the most time"
# Everyday words that pick out only some rows.
NARROWING = _any_of(
    "the (?:others?|rest|remaining)|on time|early|one.off|first.time|(?<=many )(?:new|repeat)|for free"
    "|(?:went|go|gone) ahead|(?:(?<=is )|(?<=are )|(?<=have ))left(?! out| aside)"
)
IDIOMS = _any_of(
    "so far|^break down|not counting|quickly(?= tell| give| check)"
)  # whose words mean nothing alone
REQUEST = re.compile(r"(?:\b(?:please|kindly|pls|(?:can|could|would) you)|(?:want|need|like|trying) to) $")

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
STAFF = frozenset({"staff", "employee", "worker", "colleague", "team", "crew"})
ANYONE = frozenset({"person", "people", "member", "place", "location", "site", "group"})
# Words in the names of the columns that "from Bonn" and "to Bonn" may mean.
ENDS = {
    "from": frozenset({"from", "origin", "source", "start", "departure", "pickup"}),
    "to": frozenset({"to", "destination", "end", "arrival", "dropoff"}),
}
A_ROLE = re.compile(
    r"(?:\w{3,}(?:er|or|ist|ant|(?<!m)ent|ian|ee|man)|vet|rep|chef|nurse|coach|mechanic|agent|guide|host)s?"
    "|(?:pilot|captain|cook|judge|clerk|guard|surgeon|physio|architect|analyst|chauffeur)s?|midwife|name"
)
OUTSIDERS = frozenset({"customer", "client", "supplier", "vendor", "author", "owner", "patient", "donor"})
OUTSIDERS |= {"pupil", "student", "learner", "guest", "tenant", "passenger", "borrower", "buyer"}
PARTIES = ("staff", "teacher", "doctor", "captain", "chef", "lawyer", "team", "make")  # and words like them

ONLY_ENGLISH = _any_of("what|which|how|who|the|many|much|and|with|from|show|average|number")
NOT_ENGLISH = _any_of(  # with no accents
    "wie|viele?|ohne|und|der|das|fur|welche[rs]?|cuant[oa]s?|cual|sin|para|los|las|combien|quel(?:le)?s?|sans"
    "|pour|les|quant[ioae]s?|qual|senza|sem|hoeveel|zonder|voor|cate|fara|pentru|ile|bez|dla|hur|utan"
)
SWITCHED_OFF = re.compile(r"(?: (?:is|are|was|were|turned|switched|set to))* (?:off|disabled|false|no|0)\b")
YES = frozenset({"yes", "y", "true", "t"})
NO = frozenset({"no", "n", "false", "f"})

_CUES = [EXCLUDING, EXCLUDED, RANKING, AVERAGE, TOTAL, EXTREME, COMPARING, SHARE]
_CUES += [_any_of(f"{_SMALLER}|{_LARGER}|apart|aside|leaving|nor|trend|above|{'|'.join(NUMBER_WORDS)}")]
_IRREGULAR = {"children": "child", "women": "woman", "men": "man", "mice": "mouse", "geese": "goose"}
_IRREGULAR |= {"paid": "pay", "spent": "spend", "sold": "sell", "withdrawn": "withdraw", "taxis": "taxi"}
_IRREGULAR |= {"died": "death", "dead": "death", "deceased": "death", "born": "birth", "burial": "bury"}
_IRREGULAR |= {"burials": "bury"}
_ENDINGS = re.compile(
    r"(?<=\w{3})(at(ions?|ed|ing|es?)|(?<=[ts])ions?|(?<=[vwst])als?|ments?"
    r"|(?<![aeou])y(ings?)?|ings?|l?ie[sd]|ed|es|ly|e|s)$"
)


def is_a_cue(word: str) -> bool:
    return any(cue.fullmatch(word) for cue in _CUES)


def stem(word: str) -> str:
    """Crude, but the same for pony and ponies, loaf and loaves, or cancelled and cancellations."""
    word = re.sub(r"(?<=oa|el|al)ves$", "f", _IRREGULAR.get(word, word))
    word = re.sub(r"(?<=[nw]i)ves$", "fe", word)
    word = re.sub(r"(?<=\w{3})our", "or", word)  # labour is labor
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
