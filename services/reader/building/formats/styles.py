"""Applies a page's own CSS, as far as it decides what a visitor sees."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import cssselect2
import tinycss2

from botmux.errors import ContentError
from botmux.messages import tr

Element = Any
MAX_RULES = 5000
# Matching these takes quadratic time.
_SLOW = re.compile(r"~(?!=)|-of-type|:has\(| of ")
_PROPERTIES = ("display", "visibility", "opacity", "font-size", "font-weight", "vertical-align", "text-decoration")
_ZERO = re.compile(r"0+(\.0*)?[a-z%]*")
# What common frameworks mean by these classes, since their style sheets are not saved with the page.
_DEFAULTS = r"""
[hidden], .hidden, .d-none, .is-hidden, .hide {display: none}
.hidden[class*=":block"], .hidden[class*=":flex"], .hidden[class*=":inline"], .hidden[class*=":table"],
.hidden[class*=":grid"], .d-none[class*="-block"], .d-none[class*="-flex"], .d-none[class*="-table"] {display: block}
s, del, strike, .line-through, .text-decoration-line-through {text-decoration: line-through}
"""


def _declarations(content: Any) -> dict[str, str]:
    found = {}
    for one in tinycss2.parse_blocks_contents(content):
        if one.type == "declaration" and (name := one.lower_name.removesuffix("-line")) in _PROPERTIES:
            found[name] = tinycss2.serialize(one.value).strip().lower()
    return found


def is_hidden(style: dict[str, str]) -> bool:
    return style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")


def _rules(sheet: str) -> Iterator[tuple[Any, dict[str, str]]]:
    for rule in tinycss2.parse_stylesheet(sheet):
        if rule.type == "qualified-rule":
            yield rule.prelude, _declarations(rule.content)
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            # What is shown on a screen of some size is not hidden.
            for inner in tinycss2.parse_rule_list(rule.content):
                if inner.type == "qualified-rule" and _declarations(inner.content).get("display", "none") != "none":
                    yield inner.prelude, {"display": "block"}


def _may_match(selector: str, names: set[str]) -> bool:
    """Most of a site's rules name a class or an id that the page lacks."""
    required = re.findall(r"[.#]([\w-]+)(?![\w\\-])", re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", selector))
    return names.issuperset(required) and not _SLOW.search(selector)


def _matcher(file: str, sheets: Iterable[str], names: set[str]) -> Any:
    matcher, count = cssselect2.Matcher(), 0
    for prelude, declarations in (rule for sheet in sheets for rule in _rules(sheet) if rule[1]):
        parts = re.split(r",(?![^()]{0,200}\))", tinycss2.serialize(prelude))
        wanted = [part for part in parts if _may_match(part, names)]
        if (count := count + len(wanted)) > MAX_RULES:
            raise ContentError(
                file, tr("more than {limit:,} of its CSS rules apply to it, which is the limit.", limit=MAX_RULES)
            )
        try:
            selectors = cssselect2.compile_selector_list(",".join(wanted)) if wanted else []
        except (cssselect2.SelectorError, RecursionError):  # A browser skips such a rule too.
            continue
        for selector in selectors:
            if not selector.pseudo_element:
                matcher.add_selector(selector, declarations)
    return matcher


def styles_of(file: str, root: Element) -> dict[Element, dict[str, str]]:
    """The declarations that apply to each element that has any."""
    sheets = root.xpath("//style[not(@media='print' or ancestor::noscript)]/text()")
    names = {name for value in root.xpath("//@class|//@id") for name in value.split()}
    matcher, found = _matcher(file, [_DEFAULTS, *sheets], names), {}
    for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
        element = wrapper.etree_element
        style = {name: value for *_, matched in matcher.match(wrapper) for name, value in matched.items()}
        if inline := element.get("style"):
            own = _declarations(inline)
            # In a style sheet, these start an animation or close the gaps between children.
            if any(_ZERO.fullmatch(own.get(name, "")) for name in ("opacity", "font-size")) and not len(element):
                own["display"] = "none"
            style |= own
        if style:
            found[element] = style
    return found
