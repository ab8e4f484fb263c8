"""A queue in which nobody's second job starts before somebody else's first."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class _Ticket:
    owner: str
    on_place: Callable[[int], None]
    called: asyncio.Event = field(default_factory=asyncio.Event)


class FairQueue:
    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._tickets: list[_Ticket] = []

    @asynccontextmanager
    async def turn(self, owner: str, on_place: Callable[[int], None]) -> AsyncIterator[None]:
        """Wait for a slot, hearing one's place in the queue: 1 is next, and 0 is running."""
        ticket = _Ticket(owner, on_place)
        self._tickets.append(ticket)
        try:
            self._call_next()
            await ticket.called.wait()
            yield
        finally:
            self._tickets.remove(ticket)
            self._call_next()

    def _call_next(self) -> None:
        ahead = Counter(ticket.owner for ticket in self._tickets if ticket.called.is_set())
        free, rounds = self._slots - ahead.total(), {}
        for ticket in self._tickets:
            if not ticket.called.is_set():
                rounds[ticket] = ahead[ticket.owner]
                ahead[ticket.owner] += 1
        for place, ticket in enumerate(sorted(rounds, key=rounds.__getitem__), start=1 - free):
            ticket.on_place(max(place, 0))
            if place <= 0:
                ticket.called.set()
