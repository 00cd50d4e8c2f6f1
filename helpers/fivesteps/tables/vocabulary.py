"""English words that mean much the same in any trade. They link a question to columns and values."""

from fivesteps.tables.english import COMMON, stem


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INCOME = _words("revenue income takings turnover proceeds earn earned earning")
SPENDING = _words("cost expense expenditure spend spent spending")
_MONEY = _words(
    """money amount price priced fee fare charge charged pay paid payment payout bill billed invoiced worth
    value fine penalty sales expensive cheap cheaper cheapest costly costliest priciest dearest dearer
    gross grossed rent tuition donation gift dollar euro pound usd eur gbp"""
)

# Kinds of quantity: the words that ask for one, which also turn up in the names of its columns.
KINDS = {
    "money": INCOME | SPENDING | _MONEY,
    "time": _words(
        """time duration length long longer longest short shorter shortest quick quicker quickest quickly
        fast faster fastest slow slower slowest lasted lasting second sec minute min hour hr day night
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
    "area": _words("area hectare acre ha sqm sqft m2"),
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
    "amount figure size level volume output production yield usage use consumption business result"
)
DERIVED = _words("percent percentage share proportion fraction ratio rate difference growth change increase")

# For each kind, what one of a unit is in its smallest.
UNITS = [
    {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600}
    | {"day": 86400, "night": 86400, "week": 604800, "fortnight": 1209600},
    {"gram": 1, "kg": 1000, "kilo": 1000, "kilogram": 1000, "tonne": 1000000},
    {"metre": 1, "meter": 1, "km": 1000, "kilometre": 1000, "kilometer": 1000},
]

# What a column of text may be called.
THINGS = [
    _words(
        """place location site shop store branch outlet office city town depot warehouse clinic station
        hotel venue centre center plant factory facility campus"""
    ),
    _words("region area district zone territory neighbourhood neighborhood"),
    _words("country nation nationality"),
    _words("staff employee worker agent rep salesperson seller technician engineer mechanic operator"),
    _words("teacher instructor trainer coach tutor"),
    _words("doctor physician vet dentist clinician"),
    _words("customer client buyer"),
    _words("supplier vendor provider"),
    _words("carrier courier shipper"),
    _words("product item article goods dish"),
    _words("team department unit division"),
    _words("boat ship vessel"),
    _words("port harbour harbor"),
    _words("film movie title book"),
    _words("animal pet species breed"),
    _words("vehicle car van truck lorry bus"),
    _words("make brand manufacturer"),
    _words("course class subject lesson activity programme program"),
    _words("crop fruit vegetable plant variety produce"),
    _words("cargo goods freight material commodity"),
    _words("method channel mode"),
    _words("route line"),
    _words("type kind sort category class"),
]

# Values that say the same. Those in _EXCEPTIONAL only ever pick out some of a table's rows.
_USUAL = [
    "completed, complete, finished, done",
    "closed, resolved, solved",
    "approved, accepted, granted",
    "passed, successful",
    "child, kid",
    "online, web, website, internet",
    "phone, telephone",
    "tyre, tire",
    "returned, sent back",
]
_EXCEPTIONAL = [
    "cancelled, called off",
    "rejected, declined, denied, refused, turned down",
    "pending, waiting, awaiting",
    "unpaid, outstanding",
    "late, delayed, overdue, past due",
    "failed, unsuccessful",
    "damaged, broken, faulty, defective",
    "lost, missing, stolen",
    "refunded",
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
    admission checkout batch batches lot inspection test repair treatment procedure workout catches"""
)
# What is often counted by counting rows, though a row may stand for several, or several rows for one.
ROUGHLY_ROWS = _words(
    """people person customer client patient student member guest user passenger visitor item thing unit
    product book title parcel package vehicle car van truck lorry lorries bike bicycle boat machine device
    animal pet call problem pupil learner kid children rider traveller traveler shopper buyer donor viewer
    player home house property properties room film movie meal dishes drink box boxes crate"""
)
MAKING = _words("make made produce produced bake baked build built")
USING = _words("use used uses usage consume consumed consumption")
# Words for a whole business, which pick out none of its rows: "library loans", "insurance claims".
TRADES = _words(
    """library gym fitness support helpdesk insurance taxi cab bus train ferry school college hospital
    medical dental farm cafe restaurant bakery cinema theatre museum garage charity retail
    shipping parking utility meter service"""
)
SELLING = _words("sell sold selling buy bought ordered purchased shipped")

_EVERYDAY = """
    accord actual add affect after again against ago ahead allow almost alone along already always among
    amongst another answer anybody anyone anything anywhere appear apply approximate around arrange arrive
    ask assign attend away back because become before begin behind being belong below beneath beside beyond
    big bit book borrow bought break breakdown bring brought build busy buy calculate call came carry cater
    category catch cause check choose claim classify collect combine come common company compare complete
    compute concern conduct consider consist consume contain contribute could cover create curious current
    dataset date deal dealt deliver dispatch display distinct donate down draw drive driven drove due
    either employ end enrol enter entire equal even ever everybody everyone everything exact exist fall far
    fell fetch figure file fill find finish fix flew flown fly found frequent gather gave general generate
    generous given go goes going gone good grand great group grow grown handle happen harvest having he
    held hello help her here him hire his hold host idea include inclusive incur individual info
    information inspect install instead into involve issue just keep kept kind know label land lead led
    lend lent let lie like live log look manage mark maximum measure mention might mind minimum move must
    name near need normal now obtain occur offer often okay once open operate order own part pass past
    people perform period person pick place plus popular process produce provide purchase put quarter quite
    raise ran range rank rather reach read really receive recent record regard register relate rent repair
    report represent respective return ride rode rough run sale saw say schedule seen sell send sent
    separate serve set she ship side sign since sit size sold solve somebody someone something sort source
    spent split spreadsheet stand start stay still store submit such supply taken taught teach term thank
    then thing think through till toward transport travel treat try turn type typical unique until upon use
    used using usual various versus very via visit volume want way well went whether while whom whose wise
    within wonder work worth write written yet your
    caught
"""
EVERYDAY = frozenset(map(stem, [*_EVERYDAY.split(), *COMMON]))


def is_one_of(word: str, words: frozenset[str]) -> bool:
    return word in words or word.removesuffix("s") in words


def kinds_of(word: str) -> set[str]:
    return {kind for kind, words in KINDS.items() if is_one_of(word, words)}
