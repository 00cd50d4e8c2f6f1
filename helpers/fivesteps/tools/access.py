"""Who is calling, and how often they may."""

import threading
import time
from collections import OrderedDict, deque

from fivesteps.conversation import User

Who = User | int | str | None  # a user, a bare id, or nobody


def as_user(user: Who) -> User | None:
    """A bare id stands for a user with no role."""
    if user is None or isinstance(user, User):
        return user
    if isinstance(user, int | str):
        return User(user)
    raise TypeError(f"user must be a User or an id, not a {type(user).__name__}: pass User(id, role).")


def same_user(first: User | None, second: User | None) -> bool:
    """Whatever their roles. 17 and "17" are one user, as in the audit log."""
    if first is None or second is None:
        return first is second
    return str(first.id) == str(second.id)


class RateLimit:
    """At most `calls` for each user in any `seconds`. Share one between toolboxes to count them together.

    Calls with no user count as one user's, unless `anonymous` is False.
    """

    def __init__(self, calls: int, seconds: float = 60, *, anonymous: bool = True) -> None:
        if calls < 1 or seconds <= 0:
            raise ValueError("A rate limit needs at least one call and a positive number of seconds.")
        self.calls, self.seconds, self.anonymous = calls, seconds, anonymous
        self._recent: OrderedDict[str | None, deque[float]] = OrderedDict()  # least recently active first
        self._lock = threading.Lock()

    def allow(self, user: User | None) -> bool:
        """Count one call, if there is room for it."""
        if user is None and not self.anonymous:
            return True
        key = None if user is None else str(user.id)
        with self._lock:
            now = time.monotonic()
            self._forget_users_idle_since(now - self.seconds)
            times = self._recent.setdefault(key, deque(maxlen=self.calls))
            if len(times) == self.calls and times[0] > now - self.seconds:
                return False
            times.append(now)
            self._recent.move_to_end(key)
            return True

    def _forget_users_idle_since(self, moment: float) -> None:
        """So that memory stays bounded."""
        while self._recent:
            least_active = next(iter(self._recent.values()))
            if least_active[-1] > moment:
                return
            self._recent.popitem(last=False)
