"""Typesets TeX as MathML, which browsers draw without a script or a font of ours."""

import html
from xml.etree.ElementTree import Element, SubElement, tostring

from latex2mathml.converter import convert_to_element

# TeX can ask for a link or a style too, and a spec's text must stay text.
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "accent", "accentunder"),
    *(
        "stretchy",
        "fence",
        "form",
        "separator",
        "minsize",
        "maxsize",
        "lspace",
        "rspace",
    ),
    *("linethickness", "columnalign", "movablelimits", "largeop", "width", "notation"),
}


def typeset(formula: str, is_display: bool) -> str:
    """What can't be typeset is shown as it was written."""
    # To TeX the rest of the line would be a comment, and the page would lose it.
    source = formula.replace("\\%", "%").replace("%", "\\%")
    try:
        root = convert_to_element(source, display="block" if is_display else "inline")
    except Exception:  # the library has no base class for its refusals
        return f"<code>{html.escape(formula)}</code>"
    for element in root.iter():
        element.attrib = {k: v for k, v in element.attrib.items() if k in _ATTRIBUTES}
        element.text = element.text and html.unescape(element.text)
    annotated = Element("math", root.attrib)
    semantics = SubElement(annotated, "semantics")
    SubElement(semantics, "mrow").extend(root)
    SubElement(semantics, "annotation", encoding="application/x-tex").text = formula
    return tostring(annotated, "unicode", short_empty_elements=False)
