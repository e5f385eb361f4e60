"""The shell examples in a page of the manual."""
import re
import textwrap

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|(?<=\n\n)((?:    [^\n]*\n)+)", re.MULTILINE | re.DOTALL)


def blocks_in(page):
    """Fenced or indented; one that is marked `text` is output."""
    return [fenced or textwrap.dedent(indented) for kind, fenced, indented in BLOCK.findall(page.read_text())
            if kind != "text"]


def examples_in(page):
    return [block for block in blocks_in(page) if re.search(r"(^|\| |\$\()orcr[ -]", block, re.MULTILINE)]
