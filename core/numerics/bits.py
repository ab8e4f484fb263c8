"""Count the set bits of a 64-bit word in one processor instruction, inside a numba kernel."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _count_bits(_typing: Any, _word: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


count_bits: Any = intrinsic(_count_bits)
