"""Checks that every site must pass."""

from functools import cache
from urllib.parse import parse_qsl, unquote, urlsplit

from axe_playwright_python.sync_playwright import Axe
from selectolax.lexbor import LexborHTMLParser


def parsed(path):
    return LexborHTMLParser(path.read_bytes())


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def broken_links(folder):
    """Links to no file, anchor or filter value; anything loaded from outside; and repeated ids."""

    @cache
    def targets(path):
        page = parsed(path)
        options = {
            (select.attributes["name"], option.attributes["value"])
            for select in page.css("form.filters select")
            for option in select.css("option")
        }
        return [node.id for node in page.css("[id]")], options

    @cache
    def leads_somewhere(page, address):
        parts = urlsplit(address)
        path = (page.parent / unquote(parts.path)).resolve() if parts.path else page
        if not path.is_file() or not path.is_relative_to(folder):
            return False
        filters = {pair for pair in parse_qsl(parts.query) if pair[0] != "text"}
        return (not parts.fragment or parts.fragment in targets(path)[0]) and (
            not filters or filters <= targets(path)[1]
        )

    broken = []
    for page in folder.rglob("*.html"):
        ids = [name for name in targets(page)[0] if not name.startswith("quarto-")]
        broken += [(page.name, "repeated id")] * (len(ids) > len(set(ids)))
        for node in parsed(page).css("[href], [src]"):
            address = node.attributes.get("href") or node.attributes.get("src") or ""
            if not (node.tag == "a" and address.startswith("https://")) and not leads_somewhere(page, address):
                broken.append((page.name, address))
    return broken


def serious_violations(page):
    violations = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    return [
        (violation["id"], violation["nodes"][0]["html"][:200], violation["nodes"][0].get("failureSummary"))
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
