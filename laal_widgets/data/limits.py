"""How much data is accepted. Checked before the slow work, so that a refusal is quick."""

MOST_ROWS = 5_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 1_000_000_000
MOST_BYTES = 2_000_000_000


def require_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise ValueError(f"The data has more than the limit of {MOST_ROWS:,} rows. Use a sample.")


def require_cells(rows: int, columns: int) -> None:
    require_rows(rows)
    if rows * columns > MOST_CELLS:
        raise ValueError(
            f"{rows:,} rows of {columns:,} values are more than the limit of {MOST_CELLS:,} "
            "values. Use fewer rows or columns, or a sparse matrix."
        )


def require_table(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise ValueError(
            f"The table has {columns:,} columns, more than the limit of {MOST_COLUMNS:,}. "
            "Keep fewer, or pass the numbers as an array."
        )
    require_cells(rows, columns)


def require_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"The file holds more than the limit of {MOST_BYTES / 1e9:g} GB once unpacked. "
            "Save a sample of it, or only the columns that matter."
        )
