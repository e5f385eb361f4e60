"""Filters lowdown's roff, so that it passes `mandoc -Tlint` and its tables can be read in 80 columns."""
import re
import sys
import textwrap

PAGE_WIDTH = 71
COLUMN_GAP = 3


def printed(roff):
    return re.sub(r"\\(\(..|\[\w+\]|.)", "x", re.sub(r"\\f(\(..|.)|\\&", "", roff))


def widths_for(rows):
    """Each column's whole width if there is room; else the emptiest are narrowed, down to their longest words."""
    columns = [[printed(cell) for cell in column] for column in zip(*rows)]
    widths = [max(1, *map(len, column)) for column in columns]
    least = [max(map(len, " ".join(column).split()), default=1) for column in columns]
    weights = [sum(map(len, column)) ** 0.5 + 1 for column in columns]
    while sum(widths) + COLUMN_GAP * (len(widths) - 1) > PAGE_WIDTH and widths != least:
        widths[max((width / weights[at], at) for at, width in enumerate(widths) if width > least[at])[1]] -= 1
    return widths


def table(match):
    rows = [re.findall(r"T\{\n(.*?)\n?T\}", row + "T}", re.DOTALL) for row in re.split(r"T\}\n", match[1])[:-1]]
    form = [f"w({width}n)" for width in widths_for(rows)]
    lines = ["|".join(f"T{{\n.ad l\n{cell}\nT}}" if cell else "\\&" for cell in row) for row in rows]
    return "\n".join([".sp", ".TS", "tab(|);", " ".join("lb" + each for each in form),
                      " ".join("l" + each for each in form) + ".", lines[0], "_", *lines[1:], ".TE", ".sp"])


def folded(lines):
    verbatim = False
    for line in lines:
        verbatim = line == ".EX" or (verbatim and line != ".EE")
        if verbatim or line.startswith((".", "T}")) or len(line.encode()) <= 80:
            yield line
        else:
            for part in textwrap.wrap(line, 72, break_long_words=False, break_on_hyphens=False):
                yield "\\&" + part if part[0] in ".'" else part


page = sys.stdin.buffer.read().decode().replace("\\fC", "\\f(CR")
page = re.sub(r"^\.TS\n.*?^(T\{.*?)^\.TE$", table, page, flags=re.DOTALL | re.MULTILINE)
page = re.sub(r"^(\.S[HS]\n.*)\n\.([LP]P|sp)$", r"\1", page, flags=re.MULTILINE)
page = re.sub(r"^\.sp\n(?=\.([LP]P|S[HS]|sp)$|\Z)", "", page, flags=re.MULTILINE)
# A name that is hyphenated or spread out cannot be searched for.
page = re.sub(r"^\.TH .*$", "\\g<0>\n.nr HY 0\n.nh\n.ad l", page, flags=re.MULTILINE)
sys.stdout.buffer.write("".join(line + "\n" for line in folded(page.splitlines())).encode())
