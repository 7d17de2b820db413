import { countNeedingYou } from "../board/order";
import { cards } from "../live/cards";
import { connection } from "../live/socket";
import { route } from "../navigation/navigate";
import { PAGE_NAMES } from "../navigation/route";
import { coalesce } from "../state/coalesce";

/** Encoding an icon takes milliseconds, which a busy board cannot spare for every move. */
const ICON_GAP_MS = 700;
const ICON_DELAY_MS = 300;

function countIcon(count: number): string {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = canvas.getContext("2d");
  if (!pen) return "/icon.svg";
  pen.fillStyle = "#ffb224";
  pen.roundRect(0, 0, 64, 64, 16);
  pen.fill();
  pen.fillStyle = "#1f2026";
  pen.font = `700 ${count > 9 ? 40 : 50}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.fillText(count > 99 ? "99+" : String(count), 32, count > 9 ? 46 : 50, 58);
  return canvas.toDataURL();
}

/** Keeps the count of cards that need a person in the tab's title, its icon and the installed app's badge. */
export function keepTabBadge() {
  let drawn = 0;
  const updateIcon = coalesce(async () => {
    // The cards come first.
    await new Promise((resolve) => setTimeout(resolve, ICON_DELAY_MS));
    const count = countNeedingYou(cards.get());
    if (count === drawn) return;
    drawn = count;
    document.querySelector("link[rel=icon]")?.setAttribute("href", count > 0 ? countIcon(count) : "/icon.svg");
    // Refused unless the page is installed.
    navigator.setAppBadge?.(count).catch(() => {});
  }, ICON_GAP_MS);
  function update() {
    const count = countNeedingYou(cards.get());
    const { card, page } = route.get();
    const offline = connection.get() === "lost" || connection.get() === "signed_out";
    const place = cards.get().get(card)?.title ?? (page !== "board" && PAGE_NAMES[page]);
    const title = (count > 0 ? `(${count}) ` : "") + [offline && "Offline", place, "andon"].filter(Boolean).join(" · ");
    if (document.title !== title) document.title = title;
    if (count !== drawn) updateIcon();
  }
  for (const store of [cards, route, connection]) store.subscribe(update);
  update();
}
