"""Numbers in messages."""


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows", for a noun whose plural adds an s."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
