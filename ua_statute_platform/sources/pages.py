"""HTML to text, a line to a paragraph."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from .superscripts import raised

_BREAK = "\0"
"""Stands for a line's end while the source's own line breaks, which mean nothing, are folded. No parsed text has it."""

_BLOCKS = {"p", "div", "br", "hr", "li", "tr", "td", "th", "pre", "center", "blockquote", "h1", "h2", "h3", "h4", "h5"}
_UNSEEN = "title, script, style, noscript, xml"
_HELD_DECISION = "textarea#txtdepository"
"""Where an ordinary page of the register's site keeps the decision, as escaped HTML."""
_RAISED = 'sup, span[style*="vertical-align"][style*="super"]'


def page_text(markup: str, *, without: str = _UNSEEN) -> str:
    """The text of the body, less the elements that match the selector `without`."""
    page = LexborHTMLParser(markup)
    if (held := page.css_first(_HELD_DECISION)) and held.text().strip():
        page = LexborHTMLParser(held.text())
    unseen = {node.mem_id for node in page.css(f"{_UNSEEN}, {without}")}
    superscripts = {node.mem_id for node in page.css(_RAISED)}
    pieces: list[str] = []
    waiting: list[LexborNode | None] = [page.body]
    while waiting:
        node = waiting.pop()
        if node is None:
            pieces.append(_BREAK)
        elif node.is_text_node:
            text = node.text_content or ""
            pieces.append(text.replace("\n", _BREAK) if node.parent and node.parent.tag == "pre" else text)
        elif node.mem_id in superscripts:
            pieces.append(raised(node.text()))
        elif node.is_element_node and node.mem_id not in unseen:
            edge = [None] if node.tag in _BLOCKS else []
            waiting += [*edge, *reversed([*node.iter(include_text=True)]), *edge]
    lines = (" ".join(line.split()) for line in "".join(pieces).split(_BREAK))
    return "\n".join(line for line in lines if line)
