"""Match two sets of ids, and find the evident repair where they nearly match."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

Respelling = Callable[[list[str]], list[str]]


@dataclass(frozen=True)
class Repair:
    """Ids that would match if some differences in spelling were ignored.

    Attributes:
        ignoring: Those differences, in words.
        pairs: For each of our unmatched ids, the other side's id.
    """

    ignoring: str
    pairs: dict[str, str]


def _without_case(ids: list[str]) -> list[str]:
    return [name.casefold() for name in ids]


def _without_r_names(ids: list[str]) -> list[str]:
    """R puts an X before a leading digit, and turns other signs into dots."""
    return [re.sub(r"[\W_]", ".", re.sub(r"^X(?=\d)", "", name)) for name in ids]


def _without_zeros(ids: list[str]) -> list[str]:
    return [re.sub(r"(?<![\d.])0+(?=\d)", "", name) for name in ids]


def _without_suffix(ids: list[str]) -> list[str]:
    """Drop Illumina's _S12_L001 tail, and any ending that all the ids share from a separator on."""
    ids = [re.sub(r"_S\d+(?:_L\d{3}.*|_R[12].*)?$", "", name) for name in ids]
    endings = [ids[0][match.start() :] for match in re.finditer(r"[_. -]", ids[0])]
    shared = (e for e in endings if len(ids) > 1 and all(name.endswith(e) for name in ids))
    ending = next(shared, "")
    return [name.removesuffix(ending) for name in ids]


_RESPELLINGS: dict[str, Respelling] = {
    "a suffix": _without_suffix,
    "R's X prefix and dots": _without_r_names,
    "leading zeros": _without_zeros,
    "upper and lower case": _without_case,
}


def find_repair(ours: Sequence[str], theirs: Sequence[str]) -> Repair | None:
    """Find the fewest respellings that pair the most unmatched ids, each with exactly one."""
    shared = set(ours) & set(theirs)
    left = [name for name in ours if name not in shared]
    right = [name for name in dict.fromkeys(theirs) if name not in shared]
    best = None
    for size in range(1, len(_RESPELLINGS) + 1) if left and right else ():
        for chosen in combinations(_RESPELLINGS, size):
            ours_by_key, theirs_by_key = (_by_key(ids, chosen) for ids in (left, right))
            pairs = {
                name: theirs_by_key[k] for k, name in ours_by_key.items() if k in theirs_by_key
            }
            if len(pairs) > (len(best.pairs) if best else 0):
                best = Repair(" and ".join(chosen), pairs)
    return best


def _by_key(ids: list[str], respellings: Sequence[str]) -> dict[str, str]:
    keys = ids
    for name in respellings:
        keys = _RESPELLINGS[name](keys)
    uses = Counter(keys)
    return {key: name for key, name in zip(keys, ids, strict=True) if uses[key] == 1}
