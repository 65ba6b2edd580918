"""The SVG charts that compare.py draws. Each has its own ground, so it reads on any page."""

import math
from html import escape

WIDTH = 760
STYLE = """
text { font: 13px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 17px; font-weight: 600 } .note { fill: #59636e } .strong { font-weight: 600 }
.ground { fill: #ffffff } line, .ground { stroke: #d1d9e0 }
.ours { fill: #0969da } .theirs { fill: #6e7781 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .note { fill: #9198a1 }
  .ground { fill: #0d1117 } line, .ground { stroke: #3d444d }
  .ours { fill: #4493f8 } .theirs { fill: #9198a1 }
}
"""


def text(x: float, y: float, words: str, style: str = "note", anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}" text-anchor="{anchor}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<line x1="{x1:.0f}" y1="{y1:.0f}" x2="{x2:.0f}" y2="{y2:.0f}"/>'


def page(title: str, note: str, height: int, shapes: list[str]) -> str:
    start = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{escape(title)}</title><style>{STYLE}</style>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="6" class="ground"/>',
        text(24, 34, title, "title"),
        text(24, 55, note),
    ]
    return "\n".join([*start, *shapes, "</svg>\n"])


def colour(tool: str) -> str:
    return "ours" if tool.startswith("squeeze") else "theirs"


def speed(times: dict[str, dict[str, float]], megabytes: int) -> str:
    """A panel of bars for each input, all on one scale. `times` goes by input, then by tool."""
    columns, bar_room, row_height = 2, 200, 21
    scale = bar_room / max(ratio for tools in times.values() for ratio in tools.values())
    panel_height = 36 + row_height * max(map(len, times.values()))
    shapes = []
    for number, (name, tools) in enumerate(times.items()):
        left, top = 130 + 366 * (number % columns), 90 + panel_height * (number // columns)
        shapes.append(text(left, top, name, "strong"))
        for row, (tool, ratio) in enumerate(tools.items()):
            y, length = top + 9 + row_height * row, max(1, ratio * scale)
            shapes += [
                text(left - 8, y + 12, tool, colour(tool), "end"),
                f'<rect x="{left}" y="{y}" width="{length:.1f}" height="15" class="{colour(tool)}"/>',
                text(left + length + 6, y + 12, f"{ratio:.1f}", colour(tool)),
            ]
    note = f"{megabytes} MB through a pipe. Shorter is faster."
    height = 76 + panel_height * math.ceil(len(times) / columns)
    return page("CPU time, as a multiple of ripgrep's", note, height, shapes)


def evidence(points: dict[str, tuple[float, float]], cases: int) -> str:
    """A dot for each tool, at its percentages of tokens and of evidence."""
    left, right, top, bottom = 76, WIDTH - 40, 96, 416

    def place(tokens: float, kept: float) -> tuple[float, float]:
        return left + (right - left) * tokens / 100, bottom - (bottom - top) * kept / 100

    shapes = [
        text((left + right) / 2, bottom + 44, "Tokens left", anchor="middle"),
        f'<g transform="rotate(-90)">{text(-(top + bottom) / 2, 26, "Evidence kept", anchor="middle")}</g>',
    ]
    for percent in range(0, 101, 20):
        x, y = place(percent, percent)
        shapes += [line(x, top, x, bottom), text(x, bottom + 20, f"{percent}%", anchor="middle")]
        shapes += [line(left, y, right, y), text(left - 8, y + 4, f"{percent}%", anchor="end")]
    dots = {tool: place(*point) for tool, point in points.items()}
    taken = [(x, y, 12.0) for x, y in dots.values()]
    for tool, (x, y) in dots.items():
        label = free_spot(x, y, 7.2 * len(tool), taken)
        taken.append(label)
        shapes.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="6" class="{colour(tool)}"/>')
        shapes.append(text(label[0], label[1] + 4, tool, f"{colour(tool)} strong", "middle"))
    note = f"{cases} sample logs, on which squeeze's rules were tuned. Top left is best."
    return page("Evidence kept against tokens left", note, bottom + 62, shapes)


Box = tuple[float, float, float]  # the middle and the width of something one line high


def free_spot(x: float, y: float, width: float, taken: list[Box]) -> Box:
    """The first place around a dot where its label covers nothing and stays on the page."""
    aside = width / 2 + 10
    steps = [(0, -17), (0, 18), (aside - 4, 13), (4 - aside, 13), (aside, 0), (-aside, 0)]
    spots = [(x + dx, y + dy, width) for dx, dy in steps if width / 2 < x + dx < WIDTH - width / 2]
    return min(
        spots, key=lambda s: sum(abs(s[0] - x) < (width + w) / 2 and abs(s[1] - y) < 14 for x, y, w in taken)
    )
