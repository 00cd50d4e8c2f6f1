"""English words that mean much the same in any trade. They link a question to columns and values."""

from fivesteps.tables.english import COMMON, stem


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INCOME = _words("revenue income takings turnover proceeds earn earned earning")
SPENDING = _words("cost expense expenditure spend spent spending")
_MONEY = _words(
    """money amount price priced fee fare charge charged pay paid payment payout bill billed invoiced worth
    value fine penalty sales expensive cheap cheaper cheapest costly costliest priciest dearest dearer
    balance gross grossed rent tuition donation gift dollar euro pound usd eur gbp"""
)

# Kinds of quantity: the words that ask for one, which also turn up in the names of its columns.
KINDS = {
    "money": INCOME | SPENDING | _MONEY,
    "time": _words(
        """time duration length long longer longest short shorter shortest quick quicker quickest quickly
        fast faster fastest slow slower slowest lasted lasting wait second sec minute min hour hr day night
        week"""
    ),
    "distance": _words(
        """distance length far further furthest farther farthest long longer longest short shorter shortest
        km kilometre kilometer mile mileage metre meter cm mm"""
    ),
    "weight": _words(
        """weight weigh weighed weighing mass heavy heavier heaviest lighter lightest kg kilo kilogram gram
        tonne ton tonnage lb"""
    ),
    "volume": _words("volume litre liter gallon ml m3"),
    "energy": _words("energy electricity power kwh mwh kilowatt"),
    "area": _words("area hectare acre ha sqm sqft m2 square"),
    "speed": _words("speed fast faster fastest slow slower slowest kmh mph pace"),
    "temperature": _words("temperature temp hot hottest warm warmest cold coldest degree celsius fahrenheit"),
    "units": _words("quantity qty unit item piece copy copies volume"),
    "people": _words(
        """people person guest passenger attendee attendance participant visitor headcount diner cover
        party audience crowd turnout pax"""
    ),
    "age": _words("age aged old older oldest young younger youngest"),
    "rating": _words(
        "rating rated score scored scoring star satisfaction satisfied happy happiest review feedback mark"
    ),
    "wage": _words("salary salaries wage"),
    "profit": _words("profit profitable margin"),
}
NOT_ADDED = frozenset({"speed", "temperature", "age", "rating"})  # kinds whose sums mean nothing
ANY_AMOUNT = _words(
    "amount quantity figure size level volume output production yield usage use consumption business result"
)
_PAIRS = {"high": "low", "upper": "lower", "gross": "net", "opening": "closing", "actual": "estimated"}
OPPOSITES = _PAIRS | {other: one for one, other in _PAIRS.items()}  # in the names of columns
LOOSE_NOUNS = _words(
    "way source group part side size job work activity name label option choice"
)  # any column
DERIVED = _words("ratio difference growth change increase")

# For each kind, what one of a unit is in its smallest.
UNITS = [
    {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600}
    | {"day": 86400, "night": 86400, "week": 604800, "fortnight": 1209600},
    {"gram": 1, "kg": 1000, "kilo": 1000, "kilogram": 1000, "tonne": 1000000},
    {"metre": 1, "meter": 1, "km": 1000, "kilometre": 1000, "kilometer": 1000},
]

# In the names of columns. Those that only drop vowels or an ending need no entry, unless they say what a
# column measures.
ABBREVIATIONS = dict(
    pair.split("=")
    for pair in """
    amt=amount qty=quantity cnt=count dt=date ts=time nm=name cd=code yr=year mo=month wk=week wt=weight
    wgt=weight ht=height dur=duration dist=distance vol=volume rev=revenue val=value prc=price pmt=payment
    chg=charge bal=balance tot=total ttl=total sq=square ft=foot feet=foot footage=foot dept=department
    emp=employee cust=customer acct=account mgr=manager loc=location prod=product
    ctry=country tech=technician
    """.split()  # noqa: SIM905
)

# What a column of text may be called.
THINGS = [
    _words(
        """place location site shop store branch outlet office city town depot warehouse clinic station
        hotel venue centre center plant factory facility campus yard"""
    ),
    _words("region area district zone territory neighbourhood neighborhood town"),
    _words("country nation nationality"),
    _words("staff employee worker agent rep salesperson seller technician engineer mechanic operator"),
    _words("teacher instructor trainer coach tutor"),
    _words("doctor physician vet dentist clinician"),
    _words("stylist hairdresser barber"),
    _words("captain skipper"),
    _words("chef cook"),
    _words("lawyer solicitor attorney"),
    _words("customer client buyer"),
    _words("pupil student learner trainee"),
    _words("supplier vendor provider"),
    _words("carrier courier shipper"),
    _words("product item article goods dish"),
    _words("team crew gang squad department unit division"),
    _words("boat ship vessel"),
    _words("port harbour harbor"),
    _words("film movie title book"),
    _words("animal pet species breed"),
    _words("vehicle car van truck lorry bus"),
    _words("make maker brand manufacturer"),
    _words("course class subject lesson activity programme program"),
    _words("crop fruit vegetable plant variety produce"),
    _words("cargo goods freight material commodity"),
    _words("method channel mode"),
    _words("route line"),
    _words("cause reason fault problem"),
    _words("status state outcome stage"),
    _words("plan tier package"),
    _words("field plot block paddock"),
    _words("machine equipment device asset tool kit"),
    _words("type kind sort category class"),
]

_NUMBERED = _words("ward floor room gate platform lane bay table priority severity month quarter")

# Values that say the same. Those in _EXCEPTIONAL only ever pick out some of a table's rows.
_USUAL = [
    "completed, complete, finished, done, went ahead, go ahead",
    "closed, resolved, solved",
    "approved, accepted, granted",
    "passed, successful",
    "child, kid",
    "online, web, website, internet",
    "phone, telephone, ring, rang",
    "theft, stolen, steal, stole, burglary, robbery",
    "expired, lapsed, ran out",
    "withdrawn, withdrew, pulled out",
    "card, credit card, debit card",
    "car, motor, auto",
    "in person, face to face",
    "tyre, tire",
]
_EXCEPTIONAL = [
    "returned, sent back",
    "cancelled, called off",
    "rejected, declined, denied, refused, turned down, turned away",
    "pending, waiting, awaiting",
    "unpaid, outstanding",
    "late, delayed, overdue, past due",
    "failed, unsuccessful",
    "damaged, broken, faulty, defective",
    "lost, lose, missing",
    "refunded",
    "no show, fail to turn up, not turn up, didn t turn up, not show up, didn t show up",
    "female, woman",
    "male, man",
]
_NATIONS = [  # those that no ending explains, as one does Italian
    "france, french",
    "spain, spanish",
    "netherlands, holland, dutch",
    "poland, polish",
    "switzerland, swiss",
    "united kingdom, uk, britain, british",
    "united states, usa, america, american",
]
SYNONYMS = [line.split(", ") for line in _USUAL + _EXCEPTIONAL + _NATIONS]
EXCEPTIONS = [line.split(", ") for line in _EXCEPTIONAL]

# What a row may be called, whatever the table is about.
ROWS = _words(
    """row record entry entries line time transaction order purchase sale payment booking reservation case
    ticket request issue job task visit appointment session shift trip journey ride run load delivery
    deliveries shipment consignment event occasion instance one reading measurement observation log lesson
    class classes course meeting consultation showing screening performance game match matches flight haul
    route tour stay rental hire loan gift donation contribution invoice bill receipt deal contract
    application enquiry enquiries inquiry inquiries submission registration enrolment enrollment signup
    account subscription permit claim incident fault posting round collection pickup installation callout
    viewing lease policy policies quote sample transfer admission checkout batch batches lot inspection test
    repair treatment procedure workout catches"""
)
# What is often counted by counting rows, though a row may stand for several, or several rows for one.
ROUGHLY_ROWS = _words(
    """people person customer client patient student member guest user passenger visitor item thing unit
    product book title parcel package vehicle car van truck lorry lorries bike bicycle boat machine device
    animal pet call problem pupil learner kid children rider traveller traveler shopper buyer donor viewer
    subscriber tenant resident player home house property properties room film movie meal dishes drink box
    boxes crate"""
)
MAKING = _words("make made produce produces produced bake baked build built")
GETTING = MAKING | _words(
    """get got give gave yield yielded pick picked harvest harvested collect collected land landed catch
    caught deliver delivered carry carried move moved bring brought sell sold ship shipped"""
)
USING = _words("use used uses usage consume consumed consumption")
# Words for a whole business, which pick out none of its rows: "library loans", "insurance claims".
TRADES = _words(
    """library gym fitness support helpdesk insurance taxi cab bus train ferry school college hospital
    medical dental farm cafe restaurant bakery cinema theatre museum garage charity retail
    shipping parking utility meter service business firm practice fleet food drink fish meat milk
    water fuel waste stuff"""
)
SETTLED = _words("paid settled cleared")
UNSETTLED = _words("unpaid outstanding overdue due owed owing unsettled arrears debt")
AWAITED = _words("pending awaiting invoiced sent open part partial partly partially late")  # beside Paid
SELLING = _words("sell sold selling buy bought ordered purchased shipped")

# Everyday words. The neutral ones fit any figure, and the pointed ones say something that a figure may miss.
_NEUTRAL = """
    able above accord accumulate achieve across action activity actual add afraid after again against ago ah
    ahead almost alone along already alright always amass among amongst another answer anybody anyone anything
    anyway anywhere appear approx approximate around arrive aside ask back basis bear because become before
    begin being below beneath beside beyond big bit book boss bother bought breakdown brief bring brought
    bunch busy buy calculate call came carry catch category caught chance check cheers clarify classify clock
    collect combine come common company compare complete compute concern conduct consider consist consume
    contribute could create cumulative curious current currently dataset date deal dealt dear deliver detail
    determine devote did distinct doing done down effort either else end enough enter entire equal etc even
    ever everybody everyone everything exact experience explain fact fair far feel fetch few figure find fine
    found frequent further gather gave general generate generous get given glance go goes going gone good
    grand great group guess hand handle happen harvest having he head hear held hello help her here hey hi him
    his hit hope idea important include inclusive incur indeed individual info information inside instead
    interest into involve just kind kindly know land lately least let lie like likely line log look lot main
    matter maximum maybe meant measure meeting mention might mind mine minimum moment must name need neither
    nice nobody normal notch nothing now number obtain occur often oh ok okay once onto opt order originate
    ours out over overview part past people perform perhaps period person pick pile place pls plus plz point
    popular possible pretty process produce provide pull purchase put quarter quick quite rack ran range rank
    rather reach really receive recent reckon record regard regardless relate remember remind report represent
    respect respective right roll rough round run said sale saw say seem seen select sell send sent separate
    serve set she ship should side similar simple since sit size sold somebody someone something somewhere
    sorry sort specific spent split spreadsheet start stat statistic still straight such summarise summarize
    summary suppose sure take taken talk tally tell thank thanks then therefore thing think though thought
    through thx tie tied till today told too took top total toward true try turn twice type typical undergo
    understand undertake unique unless until upon use used using usual various verify versus very via volume
    want way well went whatever whenever whereas whether whichever while whom whose why wise wish within
    wonder word work worth wrap yeah yet your
"""
_POINTED = """
    advise affect allow apply arrange assign attend attract away behind belong board borrow break build cater
    cause choose claim confirm contain cover define depend dispatch display donate draw drive driven drove due
    earlier early employ enrol exist fall fell file fill finish fit fix flew flown fly follow forget former
    front grow grown hire hold host inspect install issue keep kept label later lead led lend lent live manage
    mark meet move near next offer open operate own pass play present previous prior raise read register rent
    repair request rest return ride rode scale schedule search settle shift sign solve source stand stay store
    submit supply taught teach term touch track transport travel treat update view visit wait walk write
    written
"""
NEUTRAL = frozenset(map(stem, [*_NEUTRAL.split(), *COMMON]))
EVERYDAY = NEUTRAL | frozenset(map(stem, _POINTED.split()))


def is_one_of(word: str, words: frozenset[str]) -> bool:
    return word in words or word.removesuffix("s") in words


def is_a_label(word: str) -> bool:
    """Whether a whole number with this name says which, and not how many."""
    return word in _NUMBERED or any(word in group for group in THINGS)


def is_a_thing(word: str) -> bool:
    return any(is_one_of(word, group) for group in [ROUGHLY_ROWS, *THINGS])


def is_listed(word: str) -> bool:
    """Whether any list here has the word, which is then no slip and no abbreviation."""
    return is_a_thing(word) or is_one_of(word, ROWS) or stem(word) in EVERYDAY or bool(kinds_of(word))


def kinds_of(word: str) -> set[str]:
    return {kind for kind, words in KINDS.items() if is_one_of(word, words)}
