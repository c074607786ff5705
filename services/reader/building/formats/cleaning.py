"""Leaves in an HTML page only the content that a visitor sees, or can open."""

import re
from collections.abc import Iterator

from lxml import etree

from botmux.services.reader.building.blocks import Omission, Reason, has_words, is_question, tidy
from botmux.services.reader.building.formats.styles import Element, is_hidden, styles_of
from botmux.services.reader.building.formats.superscripts import superscript

HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PERMALINKS = ("#", "¶")
_NOT_TEXT = ("script", "style", "noscript", "template", "svg", "select", "iframe", "title", "textarea", "rt")
_IS_FURNITURE = etree.XPath(
    "self::nav or self::footer or self::dialog"
    " or self::header[not(.//h1 or .//*[@aria-expanded] and not(.//nav) or ancestor::article or ancestor::main"
    " or ancestor::section)] or self::aside[not(ancestor::article or ancestor::main)]"
    " or @role='navigation' or @role='banner' or @role='contentinfo' or @role='search'"
)
_FURNITURE_NAME = re.compile(
    r"(site-|page-)?(nav|navbar|footer|breadcrumbs?|toc)|cookies?[-_]?(banner|bar|consent|notice|popup)", re.I
)
# These also name real sections: a policy on cookies, a restaurant's menu.
_DOUBTFUL_NAME = re.compile(r"(site-|page-|main-)?(menu|sidebar|cookies?)", re.I)
_PANEL_NAME = re.compile(r"(?<![a-z])(collaps|accordion|answer|tab-?(pane|content)|faq[-_]+(a\b|body|content))", re.I)
_TARGETS = etree.XPath("//@aria-controls|//@data-target|//@data-bs-target|//a[starts-with(@href, '#')]/@href")


def text_of(element: Element) -> str:
    return tidy("".join(element.itertext()))


def share_inside(element: Element, *tags: str) -> float:
    """The share of the element's letters that are inside these tags."""
    inside = "".join(text for child in element.iter(*tags) for text in child.itertext())
    return sum(map(str.isalnum, inside)) / (sum(map(str.isalnum, "".join(element.itertext()))) or 1)


def is_toggle(element: Element) -> bool:
    """Whether it opens a panel of an accordion."""
    opens = element.get("data-toggle") or element.get("data-bs-toggle")
    is_named = element.tag == "button" and _PANEL_NAME.search(element.get("class", ""))
    return bool(opens == "collapse" or is_named or "aria-expanded" in element.attrib) and element.find(".//p") is None


def _is_panel(element: Element, targets: set[str]) -> bool:
    """Whether a visitor can open it."""
    if element.get("id") in targets or element.get("role") == "tabpanel" or element.get("hidden") == "until-found":
        return True
    if _PANEL_NAME.search(element.get("class", "")):
        return True
    before, after = element.getprevious(), element.getnext()
    if before is None or element.tag in ("span", "tr", "td", "li"):
        return False
    is_only_answer = is_question(text_of(before)) and (after is None or after.tag == before.tag != element.tag)
    return before.tag == "dt" or is_only_answer or any(map(is_toggle, before.iter()))


def _is_furniture(element: Element) -> bool:
    if _IS_FURNITURE(element) or (element.tag == "a" and element.text in _PERMALINKS and not len(element)):
        return True
    names = (*element.get("class", "").split(), element.get("id", ""))
    if any(map(_FURNITURE_NAME.fullmatch, names)):
        return element.tag not in HEADINGS and element.find(".//h1") is None
    if not any(map(_DOUBTFUL_NAME.fullmatch, names)) or element.tag in HEADINGS or element.find(".//h1") is not None:
        return False
    has_heading = next(element.iter(*HEADINGS), None) is not None
    return share_inside(element, "a") > 0.5 or (not has_heading and element.find(".//button") is not None)


def _reason(element: Element, style: dict[str, str], targets: set[str]) -> Reason | None:
    if _is_furniture(element):
        return "navigation"
    if is_hidden(style) and not _is_panel(element, targets):
        return "hidden"
    return "struck" if "line-through" in style.get("text-decoration", "") else None


def _settable(text: str) -> str:
    """lxml parses control characters, but refuses to be given them."""
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)


def _lower_superscripts(root: Element) -> None:
    before = ""
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start" and element.tag == "sup":
            is_link = element.find(".//a") is not None or element.getparent().tag == "a"
            element.text = superscript("" if is_link else before, _settable("".join(element.itertext())))
            for child in element.iterdescendants():
                child.text = child.tail = None
        before = (element.text if event == "start" else element.tail) or before


def clean(file: str, root: Element) -> list[Omission]:
    """Changes the tree. What is styled as bold or raised gets the tag for that."""
    styles = styles_of(file, root)
    targets = {name.lstrip("#") for value in _TARGETS(root) for name in value.split()}
    etree.strip_elements(root, *_NOT_TEXT, with_tail=False)

    def prune(parent: Element) -> Iterator[Omission]:
        for element in parent:
            style = styles.get(element, {})
            if element.tag != "body" and (reason := _reason(element, style, targets)):
                if has_words(text := tidy(" ".join(element.itertext()))):
                    yield Omission(reason, text)
                # An emptied cell keeps its place in the row.
                element.text, element[:] = None, []
                continue
            yield from prune(element)
            if style.get("vertical-align") == "super" and element.tag == "span":
                element.tag = "sup"
            elif style.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900"):
                _embolden(element)

    omissions = list(prune(root))
    _lower_superscripts(root)
    return omissions


def _embolden(element: Element) -> None:
    if element.tag == "span":
        element.tag = "b"
    elif element.text and not len(element):
        etree.SubElement(element, "b").text, element.text = _settable(element.text), None
