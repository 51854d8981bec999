"""A cache with a bound in bytes, which forgets what was used least recently."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Any


class Cache:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self.used = 0

    def get(self, key: Hashable) -> Any:
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: Hashable, value: object, size: int) -> None:
        """Adds a key that `get` did not find."""
        if size > self._limit:
            return
        self._entries[key] = value, size
        self.used += size
        while self.used > self._limit:
            self.used -= self._entries.popitem(last=False)[1][1]
