"""A live model for a command, on whichever key there is."""

from fivesteps.course.choices import MAIN_FORMATS
from fivesteps.course.keys import find_key, no_key
from fivesteps.course.modes import check_network, live_source
from fivesteps.course.privacy import data_notice, gemini_not_asked_for
from fivesteps.providers import VENDOR, Model, connect


def live_format(asked: str | None) -> str:
    """The one asked for, or else that of the first vendor with a key."""
    if asked:
        return asked
    with_a_key = (format for vendor, format in MAIN_FORMATS.items() if find_key(vendor))
    return next(with_a_key, MAIN_FORMATS["openai"])


def live_model(asked: str | None, name: str | None = None, *, own_data: bool) -> tuple[Model, str]:
    """The model, and what to tell the user before the first request."""
    format = live_format(asked)
    vendor = VENDOR[format]
    key = find_key(vendor)
    if not key:
        raise no_key(vendor) if asked else no_key(*MAIN_FORMATS)
    if own_data and vendor == "gemini" and not asked:
        raise gemini_not_asked_for("pass --format gemini")
    check_network()
    source = live_source(vendor, key)
    model = connect(format, model=name, api_key=key, base_url=source.url or None)
    origin = f"Live, at your cost: replies come from {model.name} on {source.server}."
    notice = data_notice(model)
    if own_data and notice:
        return model, f"{origin}\n{notice}"
    return model, origin
