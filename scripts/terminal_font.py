"""Draws the symbols of Claude Code's screen that few fonts have. Needs `pip install fonttools brotli`."""

import math
from pathlib import Path

from fontTools.fontBuilder import FontBuilder  # type: ignore
from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore

Outline = list[tuple[int, int]]

# The cell of the terminal's own font, in thousandths of an em.
WIDTH, ASCENT, DESCENT = 600, 960, -240
FAMILY = "Terminal Symbols"
TARGET = Path(__file__).parent.parent / "web/src/terminal/symbols.woff2"


def box(left: int, bottom: int, right: int, top: int) -> Outline:
    return [(left, bottom), (left, top), (right, top), (right, bottom)]


def disc(radius: int) -> Outline:
    angles = [step * math.tau / 32 for step in range(32)]
    return [(300 + round(radius * math.sin(angle)), 340 + round(radius * math.cos(angle))) for angle in angles]


SYMBOLS: dict[str, list[Outline]] = {
    "⎿": [[(260, 60), (260, ASCENT), (340, ASCENT), (340, 140), (WIDTH, 140), (WIDTH, 60)]],
    "⏵": [[(110, 110), (110, 570), (520, 340)]],
    "⏸": [box(120, 110, 250, 570), box(350, 110, 480, 570)],
    "⏺": [disc(240)],
}


def glyph(outlines: list[Outline]) -> object:
    pen = TTGlyphPen(None)
    for first, *rest in outlines:
        pen.moveTo(first)
        for point in rest:
            pen.lineTo(point)
        pen.closePath()
    return pen.glyph()


def main() -> None:
    names = {ord(symbol): f"uni{ord(symbol):04X}" for symbol in SYMBOLS}
    shapes = {".notdef": [], **{names[ord(symbol)]: outlines for symbol, outlines in SYMBOLS.items()}}
    lefts = {name: min((x for outline in shape for x, _ in outline), default=0) for name, shape in shapes.items()}
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap(names)
    builder.setupGlyf({name: glyph(shape) for name, shape in shapes.items()})
    builder.setupHorizontalMetrics({name: (WIDTH, left) for name, left in lefts.items()})
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupNameTable({"familyName": FAMILY, "styleName": "Regular"})
    builder.setupOS2(sTypoAscender=ASCENT, sTypoDescender=DESCENT, usWinAscent=ASCENT, usWinDescent=-DESCENT)
    builder.setupPost()
    builder.font.flavor = "woff2"
    builder.save(TARGET)


if __name__ == "__main__":
    main()
