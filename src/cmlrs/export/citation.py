"""Who is to be cited for a dataset. The facts on the paper and the software come from the project's `CITATION.cff`."""

import io
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML

from cmlrs import content
from cmlrs.errors import CmlrsError
from cmlrs.export.subject import Subject

Work = Mapping[str, Any]  # in the keys of a CFF reference

# Licences that are used for data, as SPDX and the CFF 1.2.0 schema both name them.
LICENSES = (
    *("CC0-1.0", "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-NC-SA-4.0", "CC-BY-ND-4.0", "CC-BY-NC-ND-4.0"),
    *("ODC-By-1.0", "ODbL-1.0", "PDDL-1.0", "CDLA-Permissive-1.0", "CDLA-Sharing-1.0", "MIT", "Apache-2.0"),
)
_CHANGES = (
    "The release's outputs and ratings, rearranged as tidy tables by cmlrs, an independent implementation that the "
    "paper's author has not reviewed or endorsed."
)
_TEX = {character: f"\\{character}" for character in "&%$#_"} | {
    character: f"\\text{name}{{}}"
    # BibTeX counts braces even behind a backslash, so they are spelt out too.
    for character, name in zip(
        "\\{}^~", ("backslash", "braceleft", "braceright", "asciicircum", "asciitilde"), strict=True
    )
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


@dataclass(frozen=True)
class Citation:
    dataset: Work
    paper: Work
    software: Work
    release: Work | None  # if the dataset draws on it
    abstract: str

    @property
    def works(self) -> dict[str, Work]:
        """By BibTeX key."""
        own = None if self.dataset is self.release else self.dataset
        works = {"dataset": own, "ahuja2026cmlrs": self.paper, "ahuja2026release": self.release, "cmlrs": self.software}
        return {key: work for key, work in works.items() if work}

    @property
    def advice(self) -> str:
        paper = f"{self.paper['authors'][0]['family-names']} ({self.paper['year']})"
        if self.dataset is self.release:
            return f"Cite {paper} for the paper and its data, and cmlrs for the software and the findings."
        released = " and the released data" if self.release else ""
        return f"Cite this dataset for its data, {paper} for the method{released}, and cmlrs for the software."

    def cff(self) -> str:
        facts = {key: self.dataset.get(key) for key in ("title", "authors", "license", "repository-code", "commit")}
        head = {"cff-version": "1.2.0", "message": self.advice, "type": "dataset", "abstract": self.abstract}
        references = [work for work in self.works.values() if work is not self.dataset]
        yaml, text = _yaml(), io.StringIO()
        yaml.dump(head | {key: fact for key, fact in facts.items() if fact} | {"references": references}, text)
        return text.getvalue()

    def bibtex(self) -> str:
        return "\n".join(_entry(key, work) for key, work in self.works.items())


def cite(subject: Subject, authors: Sequence[str] = (), license: str | None = None) -> Citation:
    """A study of the user's own gets the authors and the licence that they name, and no others."""
    project = _yaml().load(content.ROOT / "CITATION.cff")
    paper, release = (next(one for one in project["references"] if one["type"] == kind) for kind in ("article", "data"))
    software = {key: project[key] for key in ("type", "title", "version", "license", "authors")}
    if subject.is_release:
        if authors or license:
            raise CmlrsError("the paper's data has its own author and licence", "Leave out --author and --license.")
        return Citation(release, paper, software, release, f"{_CHANGES} {subject.notice}")
    title = " ".join(subject.results.title.split())
    dataset = {
        "type": "data",
        "title": f"{title}, with added ratings or decisions" if subject.reads_release else title,
        "authors": [_author(name) for name in dict.fromkeys(" ".join(name.split()) for name in authors)]
        or [{"name": "Anonymous"}],
        "license": license and _license(license),
    }
    about = "LLM outputs on financial documents, scored with the Capital Markets LLM Reliability Score."
    abstract = " ".join(filter(None, [about, subject.notice]))
    return Citation(dataset, paper, software, release if subject.reads_release else None, abstract)


def full_name(author: Mapping[str, str]) -> str:
    return author.get("name") or f"{author['given-names']} {author['family-names']}"


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.width = sys.maxsize  # Folding a line just after a backslash adds a space to the text.
    yaml.representer.sort_base_mapping_type_on_output = False
    return yaml


def _author(name: str) -> dict[str, str]:
    if not name:
        raise CmlrsError("an author's name is empty", 'Give a person as "Family, Given", or the name of a team.')
    person = re.fullmatch(r"([^,]*[^, ]) ?, ?([^, ][^,]*)", name)
    return {"family-names": person[1], "given-names": person[2]} if person else {"name": name}


def _license(typed: str) -> str:
    for name in LICENSES:
        if name.casefold() == "-".join(typed.split()).casefold():
            return name
    raise CmlrsError(f"{typed!r} is not a licence that can be stated", f"Give one of: {', '.join(LICENSES)}.")


def _entry(key: str, work: Work) -> str:
    notes = (f"{fact.capitalize()} {work[fact]}" for fact in ("version", "commit", "license") if work.get(fact))
    fields = {
        "author": " and ".join(map(_bibtex_name, work["authors"])),
        "title": f"{{{_tex(work['title'])}}}",
        "year": work.get("year"),
        "url": work.get("url") or work.get("repository-code"),
        "note": ". ".join(notes),
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    month = f"  month = {_MONTHS[work['month'] - 1]},\n" if "month" in work else ""
    return f"@misc{{{key},\n{''.join(lines)}{month}}}\n"


def _bibtex_name(author: Mapping[str, str]) -> str:
    if "name" in author:
        return f"{{{_tex(author['name'])}}}"
    return f"{_tex(author['family-names'])}, {_tex(author['given-names'])}".replace(" and ", " {and} ")


def _tex(text: str) -> str:
    return text.translate(str.maketrans(_TEX))
