"""Times as SRT and WebVTT spell them."""

import re

# Editors differ on the hours, the decimal mark and the padding.
CLOCK = r"-?(?:\d{1,9}:)?\d{1,9}:\d{1,9}(?:[.,:]\d{1,9})?"


def seconds_of(clock: str) -> float:
    """For a text that `CLOCK` matches."""
    parts = re.split(r"[:.,]", clock.lstrip("-"))
    fraction = parts.pop() if len(parts) == 4 or re.search(r"[.,]", clock) else "0"
    whole = sum(int(part) * 60**place for place, part in enumerate(reversed(parts)))
    return float((whole + float(f"0.{fraction}")) * (-1 if clock.startswith("-") else 1))


def clock_of(seconds: float, decimal_mark: str) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    hours, minutes = divmod(whole // 60, 60)
    return f"{hours:02}:{minutes:02}:{whole % 60:02}{decimal_mark}{thousandths:03}"


def interval(start: float, end: float, decimal_mark: str) -> str:
    return f"{clock_of(start, decimal_mark)} --> {clock_of(end, decimal_mark)}"
