"""The codes by which a report or an export names people.

A code is a hash of the person's answers. So it tells nothing of their ID or of when they came, and
stays the same when other people are added or excluded.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice

import pandas as pd

from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.responses.exclusions import People
from cogmodel.analysis.responses.table import Responses
from stimuli.io.errors import InputError

_SIGNS = "23456789BCDFGHJKMNPQRSTVWXZ"
"""No two look alike, and they spell no word."""
_LENGTH = 5


def codes_of(responses: Mapping[Paradigm, Responses], others: Iterable[str] = ()) -> dict[str, str]:
    """Each ID's code, in the order of reading. `others` are the IDs of those without a trial."""
    answers = pd.concat(_answers(one.trials, paradigm) for paradigm, one in responses.items())
    best = answers.groupby("participant")["dropped"].transform("min")
    sums = answers[answers["dropped"] == best].groupby("participant")["hash"].sum()
    ids = list(dict.fromkeys([*answers["participant"].unique(), *others]))
    alike = defaultdict(list)
    for name in sorted(ids):
        alike[int(sums.get(name, 0))].append(name)
    codes: dict[str, str] = {}
    taken: set[str] = set()
    for total, names in sorted(alike.items(), reverse=True):
        free = sorted(
            islice((code for code in _candidates(total) if code not in taken), len(names))
        )
        if total:
            _refuse_copies(names, free)
        codes.update(zip(names, free, strict=True))
        taken.update(free)
    return {name: codes[name] for name in ids}


def under_codes(responses: Responses, codes: Mapping[str, str]) -> Responses:
    """The same answers, with codes for IDs."""
    trials = responses.trials
    return responses._replace(trials=trials.assign(participant=trials["participant"].map(codes)))


def in_order_of_codes(people: People) -> People:
    """The order of the files would give IDs away. Groups keep that of their first analysed row."""
    groups = pd.Index(pd.concat([people.kept["group"], people.trials["group"]]).unique())

    def ordered(table: pd.DataFrame) -> pd.DataFrame:
        keys = table[["participant"]].assign(group=groups.get_indexer(table["group"]))
        return table.loc[keys.sort_values(AGENT, kind="stable").index].reset_index(drop=True)

    return people._replace(trials=ordered(people.trials), participants=ordered(people.participants))


def with_key(agents: pd.DataFrame, codes: Mapping[str, str]) -> pd.DataFrame:
    """The table of agents with each `participant` as the data name them, beside their `code`."""
    ids = {code: name for name, code in codes.items()}
    places = {code: place for place, code in enumerate(ids)}
    code = agents["participant"]
    group = agents.groupby(["group", "mode"], sort=False).ngroup()
    order = pd.DataFrame({"group": group, "place": code.map(places)})
    agents = agents.assign(participant=code.map(lambda one: ids.get(one, one)))
    agents.insert(list(agents).index("participant") + 1, "code", code.where(code.isin(ids), ""))
    return agents.loc[order.sort_values(["group", "place"], kind="stable").index]


def _answers(trials: pd.DataFrame, paradigm: Paradigm) -> pd.DataFrame:
    """Only someone's most usable rows count, so that rows which are left out change no code."""
    times = trials["rt"].round(6)
    least, most = paradigm.times.limits
    dropped = (trials["response"] == "") | (times < least) | (times > most)
    dropped_whole = ~trials["finished"] | (trials["set_aside"] != "")
    content = trials[[*paradigm.identity, "response"]].assign(rt=times.fillna(0))
    hashes = pd.util.hash_pandas_object(content, index=False) % 2**40  # Sums must not overflow.
    return trials[["participant"]].assign(hash=hashes, dropped=2 * dropped + dropped_whole)


def _candidates(total: int) -> Iterator[str]:
    for attempt in count():
        digest = hashlib.sha256(f"{total} {attempt}".encode()).digest()
        yield "P-" + "".join(_SIGNS[byte % len(_SIGNS)] for byte in digest[:_LENGTH])


def _refuse_copies(names: list[str], codes: list[str]) -> None:
    """Of people with the same answers, one may be the other's copy in an export."""
    exported, others = set(names) & set(codes), set(names) - set(codes)
    if exported and others:
        raise InputError(
            f"participant {min(others)!r} is also in an export, as {min(exported)}. "
            "Give either the export or its source."
        )
