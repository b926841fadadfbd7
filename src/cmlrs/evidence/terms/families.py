"""The families of terms, loaded from `families.toml` and `parties.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cmlrs.evidence.parse.words import fold


class PhraseMatch(NamedTuple):
    first: int  # the place of its first word in a sentence
    stop: int  # the place after its last word
    meaning: str


class Phrases:
    """Phrases with their meanings, for finding in a list of folded words. The longest phrase at a place wins."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self.by_meaning = {
            meaning: [" ".join(fold(phrase).split()) for phrase in listed.split(",") if phrase.strip()]
            for meaning, listed in meanings.items()
        }
        self._by_opening: dict[str, list[tuple[list[str], str]]] = {}
        pairs = [(phrase.split(), meaning) for meaning, phrases in self.by_meaning.items() for phrase in phrases]
        for words, meaning in sorted(pairs, key=lambda pair: -len(pair[0])):
            self._by_opening.setdefault(words[0], []).append((words, meaning))
        self.openings = frozenset(self._by_opening)

    def find(self, words: list[str]) -> list[PhraseMatch]:
        found: list[PhraseMatch] = []
        if self.openings.isdisjoint(words):
            return found
        for place in [place for place, word in enumerate(words) if word in self.openings]:
            if not found or place >= found[-1].stop:
                for phrase, meaning in self._by_opening[words[place]]:
                    if words[place : place + len(phrase)] == phrase:
                        found.append(PhraseMatch(place, place + len(phrase), meaning))
                        break
        return found


@dataclass(frozen=True, eq=False)
class Family:
    """Values that exclude one another. `families.toml` explains the settings."""

    name: str
    values: tuple[str, ...]
    phrases: Phrases  # an ignored phrase means ""
    topics: Phrases | None
    assumed: str | None
    near: frozenset[str]
    near_in_source: frozenset[str]
    counts: bool
    blend: tuple[str, ...]
    reach: int
    floor: float
    conditional: bool
    expected: frozenset[str]


def items(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(",") if item.strip()]


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def phrases_of(name: str, table: str) -> Phrases:
    return Phrases(data(name)[table])


@cache
def provisions() -> tuple[Phrases, Phrases]:
    """The phrases that name each provision, and all of its wordings."""
    listed = data("families")["provisions"]
    return Phrases({name: each[0] for name, each in listed.items()}), Phrases(
        {name: ",".join(each) for name, each in listed.items()}
    )


@cache
def families() -> tuple[Family, ...]:
    return tuple(map(_family, data("families")["family"]))


@cache
def unchecked_topics() -> frozenset[str]:
    return frozenset(items(data("families")["unchecked_topics"]))


def families_in(words: list[str]) -> list[Family]:
    """The families of which these words may have a phrase, in order."""
    by_opening = _by_opening()
    places = {place for word in by_opening.keys() & words for place in by_opening[word]}
    return [families()[place] for place in sorted(places)]


@cache
def _by_opening() -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, family in enumerate(families()):
        for word in family.phrases.openings:
            places.setdefault(word, []).append(place)
    return places


def family_entry(name: str) -> dict[str, Any]:
    entries: list[dict[str, Any]] = data("families")["family"]
    return next(each for each in entries if each["name"] == name)


def _family(entry: dict[str, Any]) -> Family:
    values = entry.get("values", {}) | {value: value for value in items(entry.get("each", ""))}
    if "same_values_as" in entry:
        values = _family(family_entry(entry["same_values_as"])).phrases.by_meaning
        values = {value: ", ".join(phrases) for value, phrases in values.items() if value}
    topics = {topic: data("families")["topics"][topic] for topic in items(entry.get("topics", ""))}
    return Family(
        entry["name"],
        tuple(values),
        Phrases(values | {"": entry.get("ignore", "")}),
        Phrases(topics) if topics else None,
        entry.get("assumed"),
        frozenset(items(entry.get("near", ""))),
        frozenset(items(entry.get("near_in_source", entry.get("near", "")))),
        entry.get("counts", False),
        tuple(entry.get("blend", ())),
        entry.get("reach", 6),
        entry.get("floor", 0.1 if topics else 0.4),
        entry.get("conditional", False),
        frozenset(values if entry.get("expected") == "all" else items(entry.get("expected", ""))),
    )
