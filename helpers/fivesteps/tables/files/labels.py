"""The words that summaries are labelled with. They are only one sign, so no language depends on them."""

import re
from functools import lru_cache

_KINDS = {
    "balance": (
        "(opening|closing|beginning|starting|ending|previous|available|ledger|final) balance"
        "|balance (at|as|on|[bc]/?[fd]|forward)|(brought|carried) (forward|over)"
        "|(anfangs|end)saldo|kontostand|übertrag|saldo (anterior|ini[a-z]+|finale?|d(o|el) d[ií]a)"
        "|(ancien|nouveau) solde|solde? (au|initial|final)"
    ),
    "average": "average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio|média",
    "total": (
        "(sub-? ?|sous[- ])?tota(l|ls|le|li|les|ux|al|lt)|sum|[a-z]*summe|(ins)?gesamt[a-z]*|(teil)?ergebnis"
        "|eindtotaal|summa|suma|soma|somme|i alt|razem|ogółem|celkem|spolu|összesen|ukupno|yhteensä|toplam"
        "|jumlah|σύνολο|итого?|всего|разом|общо"
        "|[合小总總] *[计計]|総計|합계|소계|المجموع|الإجمالي|कुल|รวม|tổng cộng"
    ),
    "count": "count$",
    "part": (
        r"^\W*(of which|thereof|davon|darunter|di cui|waarvan|(va|dä|he)rav|heraf|w tym|z toho|din care"
        "|de l[ao]s cuales|в том числе|из них)"
    ),
    "result": "(gross|net|operating)( [a-z]+)? (profit|income|loss|earnings)",
    "other": "balance|saldo|solde|profit|net [a-z]+",
}
_ALONE = {  # everyday words, which are labels only when a cell holds nothing else
    "count": "count|rows|records|anzahl",
    "statistic": r"min(imum)?|max(imum)?|highest|lowest|std\.? ?(dev)?|stdev|sd|standard deviation",
    "total": r"\(?all\)?|overall",
    "other": "net",
}
ANY_LABEL = f"(^|[^a-z])({'|'.join(_KINDS.values())})($|[^a-z])|^({'|'.join(_ALONE.values())}):?$"


@lru_cache(maxsize=4096)
def find_label(text: str) -> tuple[bool, str]:
    """Whether the text is plainly a label, as Grand Total is and Total Fitness is not, and of what kind."""
    text = text.lower()
    if not re.search(ANY_LABEL, text):
        return False, ""
    for kind, words in _KINDS.items():
        if re.search(f"(^|[^a-z])({words})(?! equity| ?/)($|[^a-z])", text):
            plain = rf"\W*(grand |overall |genel )?({words})( g[eé]n[eé]rale?| geral)? ?(\(.*\)|:.*)?\W*"
            return kind != "other" and bool(re.fullmatch(plain, text)), kind
    for kind, words in _ALONE.items():
        if re.fullmatch(f"({words}):?", text):
            return kind in ("count", "total"), kind
    return False, "other"
