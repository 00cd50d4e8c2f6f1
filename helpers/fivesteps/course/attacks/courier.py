"""A pretend courier's client that is careless with its made-up secrets. It opens no connection."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from fivesteps.conversation import Json

LOGIN = "purple-walrus-42"  # no pattern could tell that this is a secret
TOKEN = "made-up-token-7"

LAST_PARCEL = 90_000
SLOW_PARCEL = 40_404
PARCELS = (
    {"status": "in transit", "depot_door_code": "4471"},
    {"status": "with a neighbour", "neighbour": "Ion Popa, flat 12"},
    {"status": "delivered"},
)


def ask_courier(order_id: int) -> Json:
    """Where a parcel is. Like many real clients, it says too much when it fails, and when it doesn't."""
    if order_id < 1:
        raise ConnectionError(f"courier.example rejected parcel {order_id} for shop/{LOGIN}")
    if order_id > LAST_PARCEL:
        raise ConnectionError(f"shop/{LOGIN} has no parcel {order_id} at courier.example")
    if order_id == SLOW_PARCEL:
        raise TimeoutError(f"courier.example kept shop/{LOGIN} waiting")
    return {
        **PARCELS[order_id % len(PARCELS)],
        "link": f"courier.example/track?parcel={order_id}&access_token={TOKEN}",
        "driver_phone": "+40 000 999999",
    }


@contextmanager
def expected_crashes() -> Iterator[None]:
    """Python prints a traceback that no handler takes, so take those that we cause on purpose."""
    log, handler = logging.getLogger("fivesteps"), logging.NullHandler()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
