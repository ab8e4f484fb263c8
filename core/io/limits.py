"""How much input is accepted. Each limit is checked before the memory is spent."""

from core.base.errors import InputError

MAX_FILES = 20
MAX_FILE_BYTES = 500 * 10**6
MAX_UNPACKED_BYTES = 1000 * 10**6
MAX_CELLS = 150 * 10**6
MAX_SIDE = 2 * 10**6
MAX_RANKS = 40

_SHRINK = "Remove rare taxa from it, or sum them to a higher rank, and try again."


def check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"That is {count} files, and one study takes up to {MAX_FILES}.")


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
