"""Word files, by way of HTML. What Mammoth would overlook is first put in a form that it reads."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import mammoth
from lxml import etree

from botmux.errors import ContentError
from botmux.messages import tr
from botmux.services.reader.building.blocks import DECLARED_LEVELS, Omission, Parsed, has_words, tidy
from botmux.services.reader.building.formats.html import read_html, too_deep
from botmux.services.reader.building.formats.styles import Element

MAX_UNPACKED_BYTES = 200 * 2**20
_STYLE_MAP = "p[style-name='Title'] => h1.title:fresh"
_TEXT_PART = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
# An item's number passes through Mammoth as a bookmark.
_NUMBER = "botmux-number-"
_NUMBERED_ITEM = re.compile(rf'<li>(?=<a id="{_NUMBER}(\d+)")')
_MAX_STYLE_CHAIN = 20


def _attribute(element: Element, name: str = "val") -> str:
    return str(element.get(f"{{{etree.QName(element).namespace}}}{name}", ""))


def _value(element: Element, path: str) -> str | None:
    """The value of the property at a path such as "rPr/b", or None if it is not set."""
    found = element.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else _attribute(found)


def _inherited(chain: list[Element], path: str) -> str | None:
    return next((value for element in chain if (value := _value(element, path)) is not None), None)


def _set(element: Element, path: str, value: str, attribute: str = "val") -> Element:
    namespace = f"{{{etree.QName(element).namespace}}}"
    for name in path.split("/"):
        found = element.find(namespace + name)
        element = etree.SubElement(element, namespace + name) if found is None else found
    element.set(namespace + attribute, value)
    return element


def _by_id(root: Element, tag: str, key: str) -> dict[str, Element]:
    return {_attribute(element, key): element for element in root.iterchildren("{*}" + tag)}


def _parse(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


class _Formatting:
    """Resolves styles and automatic numbers."""

    def __init__(self, parts: dict[str, bytes]) -> None:
        self._styles = _by_id(_parse(parts.get("word/styles.xml", b"<none/>")), "style", "styleId")
        numbering = _parse(parts.get("word/numbering.xml", b"<none/>"))
        self._lists = _by_id(numbering, "num", "numId")
        self._definitions = _by_id(numbering, "abstractNum", "abstractNumId")
        # For each list, the last number at each level.
        self._counts: dict[str, dict[str, int]] = {}
        self._counts_in_section: dict[str, dict[str, int]] = {}

    def _chain(self, element: Element, style_path: str) -> list[Element]:
        """The element, its style, and the styles that this is based on."""
        chain, name = [element], _value(element, style_path)
        while name in self._styles and len(chain) < _MAX_STYLE_CHAIN:
            chain.append(self._styles[name])
            name = _value(chain[-1], "basedOn")
        return chain

    def _number(self, paragraph: Element, chain: list[Element]) -> int | None:
        name, level = _inherited(chain, "pPr/numPr/numId"), _inherited(chain, "pPr/numPr/ilvl") or "0"
        if name not in self._lists:
            return None
        definition = self._definitions.get(_value(self._lists[name], "abstractNumId") or "")
        # How this list overrides the level, and then how the level is defined.
        formats = [
            found
            for parent, tag in ((self._lists[name], "lvlOverride"), (definition, "lvl"))
            if parent is not None and (found := _by_id(parent, tag, "ilvl").get(level)) is not None
        ]
        if _inherited(formats, "numFmt") == "bullet":
            return None
        start = _inherited(formats, "startOverride") or _inherited(formats, "start") or ""
        # The lists that only a style numbers are counted afresh under each heading.
        lists = self._counts if _value(paragraph, "pPr/numPr/numId") else self._counts_in_section
        counts = lists[name] = {above: count for above, count in lists.get(name, {}).items() if above <= level}
        counts[level] = counts.get(level, int(start) - 1 if start.isdecimal() else 0) + 1
        return counts[level]

    def spell_out(self, paragraph: Element) -> Iterator[Omission]:
        """Removes hidden text and lines of contents, and makes headings, bold type and numbers explicit."""
        chain = self._chain(paragraph, "pPr/pStyle")
        is_contents = (_inherited(chain[1:2], "name") or "").lower().startswith("toc ")
        removed = []
        for run in paragraph.xpath("*[local-name()='r']|*/*[local-name()='r']|*/*/*[local-name()='r']"):
            styles = [*self._chain(run, "rPr/rStyle"), *chain[1:]]
            hidden, bold, *struck = (
                _inherited(styles, f"rPr/{name}") not in (None, "0", "false", "off")
                for name in ("vanish", "b", "strike", "dstrike")
            )
            if hidden or is_contents:
                removed += [text.text or "" for text in run.iter("{*}t")]
                etree.strip_elements(run, "{*}t", "{*}footnoteReference", "{*}endnoteReference")
            _set(run, "rPr/b", str(int(bold)))
            _set(run, "rPr/strike", str(int(any(struck))))
        if has_words(text := tidy("".join(removed))):
            yield Omission("contents" if is_contents else "hidden", text)
        outline = _inherited(chain, "pPr/outlineLvl") or ""
        if outline.isdecimal() and int(outline) < DECLARED_LEVELS:
            self._counts_in_section.clear()
            if _inherited(chain[1:2], "name") != "Title":
                _set(paragraph, "pPr/pStyle", f"Heading{int(outline) + 1}")
        elif (number := self._number(paragraph, chain)) is not None:
            paragraph.insert(0, _set(paragraph, "bookmarkStart", f"{_NUMBER}{number}", "name"))


def _prepared(name: str, path: Path) -> tuple[io.BytesIO, list[Omission]]:
    with zipfile.ZipFile(path) as archive:
        wanted = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in wanted) > MAX_UNPACKED_BYTES:
            raise ContentError(
                name, tr("its text unpacks to over the limit of {limit} MB.", limit=MAX_UNPACKED_BYTES >> 20)
            )
        parts = {part.filename: archive.read(part) for part in wanted}
    formatting, file, omissions = _Formatting(parts), io.BytesIO(), list[Omission]()
    with zipfile.ZipFile(file, "w") as archive:
        for part, content in parts.items():
            if _TEXT_PART.fullmatch(part):
                root = _parse(content)
                omissions += [one for paragraph in list(root.iter("{*}p")) for one in formatting.spell_out(paragraph)]
                content = etree.tostring(root)
            archive.writestr(part, content)
    return file, omissions


def read_word(name: str, path: Path) -> Parsed:
    try:
        file, omissions = _prepared(name, path)
        html = mammoth.convert_to_html(file, style_map=_STYLE_MAP, convert_image=lambda _: []).value
    except RecursionError:
        raise too_deep(name) from None
    except ContentError:
        raise
    except Exception:  # The zip and XML layers each have errors of their own for a damaged file.
        problem = tr("this is not a Word file that can be opened. Remove any password, and save it as .docx.")
        raise ContentError(name, problem) from None
    parsed = read_html(name, _NUMBERED_ITEM.sub(r'<li value="\1">', html).replace("↑</a>", "</a>"))
    return replace(parsed, omissions=omissions + parsed.omissions)
