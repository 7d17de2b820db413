// Paints matches over what React drew, without changing it, and scrolls to them.

import { bestMatch, findMatches } from "./matches";

const NAME = "match";
/** On each side of the best. */
const MOST_PAINTED = 500;
const LINES = "p, li, dt, dd, td, th, pre, h1, h2, h3, h4, h5, h6, .diff > *";

/** All the text in `root`, and where each of its nodes begins in that. */
function readText(root: Element) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  let lastLine: Element | null | undefined;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest("button, .prompt-head")) continue;
    const line = node.parentElement?.closest(LINES);
    if (line !== lastLine) text += "\n";
    lastLine = line;
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }
  return { text, nodes };
}

/** Gives the best match. A browser without the highlight API still scrolls to it. */
export function paintMatches(root: Element, words: string): Range | undefined {
  const { text, nodes } = readText(root);
  const matches = findMatches(text, words);
  const best = bestMatch(text, matches);
  const first = Math.max(0, best - MOST_PAINTED);
  const ranges = matches.slice(first, best + MOST_PAINTED).map(({ start, end }) => {
    const [from, to] = [nodes.findLast((one) => one.start <= start), nodes.findLast((one) => one.start < end)];
    const range = new Range();
    if (from) range.setStart(from.node, start - from.start);
    if (to) range.setEnd(to.node, end - to.start);
    return range;
  });
  CSS.highlights?.set(NAME, new Highlight(...ranges));
  return ranges[best - first];
}

export function clearMatches() {
  CSS.highlights?.delete(NAME);
}

/** How far `box` must scroll to have `range` at its middle. Nothing if it shows already, with room around it. */
export function distanceTo(range: Range, box: Element): { top: number; left: number } {
  const [match, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
  const showsDown = match.top >= frame.top && match.bottom <= frame.bottom - frame.height / 4;
  const showsAcross = match.left >= frame.left && match.right <= frame.right;
  return {
    top: showsDown ? 0 : match.top - frame.top - frame.height / 2,
    left: showsAcross ? 0 : match.left - frame.left - frame.width / 2,
  };
}

/** Long output, wide code and tables scroll by themselves inside `row`. */
export function scrollWithin(row: Element, range: Range) {
  for (let box = range.startContainer.parentElement; box && box !== row; box = box.parentElement) {
    if (/auto|scroll/.test(getComputedStyle(box).overflow)) box.scrollBy(distanceTo(range, box));
  }
}
