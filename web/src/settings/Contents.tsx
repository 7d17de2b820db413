import { type RefObject, useEffect, useRef, useState } from "react";
import { Link } from "../navigation/Link";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { jumps, SECTIONS, sectionName, showSection } from "./sections";

/** A section is the one being read once its heading is this near to the top. */
const READING_LINE = 120;
const OWN_MOVES = ["wheel", "pointerdown", "keydown"];

const sectionsOf = (page: HTMLElement) => [...page.querySelectorAll<HTMLElement>("[data-section]")];

function beingRead(page: HTMLElement): string | undefined {
  const isAtEnd = page.scrollTop > 0 && page.scrollTop + page.clientHeight >= page.scrollHeight - 1;
  const line = isAtEnd ? Number.POSITIVE_INFINITY : page.getBoundingClientRect().top + READING_LINE;
  const passed = sectionsOf(page).filter((section) => section.getBoundingClientRect().top < line);
  return passed.at(-1)?.dataset.section;
}

/** Leads to each section of `page`, the element that scrolls, and marks the one in sight. */
export function Contents({ page }: { page: RefObject<HTMLElement | null> }) {
  const wanted = useStore(route, (now) => now.section);
  const jump = useStore(jumps);
  const [current, setCurrent] = useState<string>();
  const list = useRef<HTMLElement>(null);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new jump is the reason to scroll again
  useEffect(() => {
    const scroller = page.current;
    if (!scroller) return;
    const target = sectionsOf(scroller).find(({ dataset }) => dataset.section === wanted);
    const listening = new AbortController();
    // In capture, the key that asked for this jump has already passed.
    const options = { capture: true, passive: true, signal: listening.signal };
    // Each section grows as it loads, so the wanted one is held in place until the person moves.
    let isHeld = target !== undefined;
    const growth = new ResizeObserver(() => isHeld && target?.scrollIntoView());
    for (const section of sectionsOf(scroller)) growth.observe(section);
    function letGo() {
      isHeld = false;
    }
    for (const name of OWN_MOVES) addEventListener(name, letGo, options);
    const follow = () => setCurrent(isHeld ? wanted : beingRead(scroller));
    scroller.addEventListener("scroll", follow, options);
    follow();
    target?.focus({ preventScroll: true });
    return () => {
      growth.disconnect();
      listening.abort();
    };
  }, [page, wanted, jump]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: on a phone the list scrolls sideways to keep it in sight
  useEffect(() => {
    const link = list.current?.querySelector<HTMLElement>('[aria-current="true"]');
    if (link) list.current?.scrollTo({ left: link.offsetLeft + (link.offsetWidth - list.current.clientWidth) / 2 });
  }, [current]);

  return (
    <nav ref={list} className="settings-contents" aria-label="Sections">
      {SECTIONS.map(({ title, icon: Icon }, index) => (
        <Link
          key={title}
          to={{ section: sectionName(title) }}
          aria-current={current ? sectionName(title) === current : index === 0}
          onClick={() => showSection(title)}
        >
          <Icon />
          {title}
        </Link>
      ))}
    </nav>
  );
}
