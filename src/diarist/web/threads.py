"""Blocking calls from the event loop."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_thread

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


async def in_thread(function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    """Never queues for the framework's 40 threads: the service's own limits bound the work."""
    return await to_thread.run_sync(function, *arguments, limiter=CapacityLimiter(1))
