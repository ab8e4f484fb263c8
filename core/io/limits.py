"""How much input is accepted. Each limit is checked before the memory is spent."""

from core.base.errors import InputError

MAX_FILES = 20_000
MAX_PROFILES = 5_000
MAX_TABLES = 100
MAX_NESTING = 3
MAX_FILE_BYTES = 500 * 10**6
MAX_UNPACKED_BYTES = 1000 * 10**6
MAX_CELLS = 150 * 10**6
MAX_SIDE = 2 * 10**6
MAX_RANKS = 60
MAX_R_ITEMS = 3 * 10**6

_SHRINK = "Remove rare taxa from it, or sum them to a higher rank, and try again."


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"That is over {limit:,} {things}, which is the limit. Give fewer.")


def check_tree_size(nodes: int) -> None:
    if nodes > MAX_SIDE:
        raise InputError(f"The tree has over {MAX_SIDE:,} nodes. Prune it to your taxa first.")


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than {MAX_FILE_BYTES // 10**6} MB. {_SHRINK}")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB. {_SHRINK}")


def check_shape(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS or max(rows, columns) > MAX_SIDE:
        raise InputError(
            f"The table spans about {rows:,} × {columns:,} cells, and the limit is "
            f"{MAX_CELLS:,} cells with at most {MAX_SIDE:,} rows or columns. {_SHRINK}"
        )
