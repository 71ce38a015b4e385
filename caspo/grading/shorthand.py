"""Write out the short forms of a list."""

import itertools
import re

MAX_ITEMS = 200
MAX_FREE_SIGNS = 3
_PERMUTED = re.compile(r"\(([^(),]{1,20}(?:,[^(),]{1,20}){1,3})\),? and (?:all |its |their )*permutations$")


def write_permutations(text: str) -> str:
    """Write out "(1, 1, 2) and permutations"."""
    return _PERMUTED.sub(_permute, text)


def _permute(match: re.Match[str]) -> str:
    orders = dict.fromkeys(itertools.permutations(match[1].replace(" ", "").split(",")))
    return ", ".join(f"({','.join(order)})" for order in orders)


def fill_in(parts: list[str]) -> list[str]:
    """Write out 1, 3, ..., 9."""
    if (
        len(parts) < 4
        or parts[-2] != "..."
        or not all(re.fullmatch(r"-?\d{1,9}", part) for part in parts[:-2] + parts[-1:])
    ):
        return parts
    *first, last = (int(part) for part in parts if part != "...")
    terms = range(first[0], last + 1, max(first[1] - first[0], 1))
    fits = len(terms) <= MAX_ITEMS and list(terms[: len(first)]) == first and last in terms
    return [str(term) for term in terms] if fits else parts


def sign_variants(text: str) -> list[str]:
    """Write out each ±. The signs are independent, unless a ∓ ties them together."""
    if "∓" in text:
        return [text.replace("±", first).replace("∓", second) for first, second in ("+-", "-+")]
    variants = [text] if text.count("±") <= MAX_FREE_SIGNS else []
    while variants and "±" in variants[0]:
        variants = [variant.replace("±", sign, 1) for variant in variants for sign in "+-"]
    return variants
