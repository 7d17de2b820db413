import { Component, createRef, type ReactNode } from "react";
import { type Arrangement, BOARD_COLUMNS } from "./order";

type Places = Map<string, DOMRect>;

const TIMING = { duration: 240, easing: "cubic-bezier(0.2, 0, 0, 1)" };
/** Moves that come faster than this are not animated. The board would never be still, and would fall behind. */
const CALM_MS = 600;

function sameOrder(a: Arrangement, b: Arrangement): boolean {
  return BOARD_COLUMNS.every(
    (name) => a[name].length === b[name].length && a[name].every((card, index) => card.id === b[name][index]?.id),
  );
}

/**
 * Slides cards from where they were whenever their order changes. A class, because only a class can measure the
 * DOM just before React changes it.
 */
export class Motion extends Component<{ arrangement: Arrangement; children: ReactNode }> {
  private root = createRef<HTMLDivElement>();
  private movedAt = Number.NEGATIVE_INFINITY;

  private measure(): [string, DOMRect, HTMLElement][] {
    const elements = this.root.current?.querySelectorAll<HTMLElement>("[data-card-id]") ?? [];
    return [...elements].map((element) => [element.dataset.cardId ?? "", element.getBoundingClientRect(), element]);
  }

  getSnapshotBeforeUpdate({ arrangement }: this["props"]): Places | null {
    const still = document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (still || sameOrder(arrangement, this.props.arrangement)) return null;
    const calm = performance.now() - this.movedAt > CALM_MS;
    this.movedAt = performance.now();
    if (!calm) return null;
    return new Map(this.measure().map(([id, place]) => [id, place]));
  }

  componentDidUpdate(_props: unknown, _state: unknown, before: Places | null) {
    // By the next frame the lists have measured their new rows, and nothing has been painted yet.
    if (before) requestAnimationFrame(() => this.play(before));
  }

  private play(before: Places) {
    for (const [id, now, element] of this.measure()) {
      if (now.bottom < 0 || now.top > innerHeight) continue;
      const was = before.get(id);
      const sideways = was ? Math.sign(Math.round(was.left - now.left)) : 0;
      if (!was || sideways) {
        // A column clips its cards, so one that changes column only leans in from the side that it came from.
        element.animate({ opacity: [0.3, 1], translate: [`${sideways * 24}px 0`, "0 0"] }, TIMING);
      } else if (Math.abs(was.top - now.top) > 1) {
        element.animate({ translate: [`0 ${was.top - now.top}px`, "0 0"] }, TIMING);
      }
    }
  }

  render() {
    return (
      <div className="columns" ref={this.root}>
        {this.props.children}
      </div>
    );
  }
}
