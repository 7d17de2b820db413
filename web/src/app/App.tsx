import "./app.css";
import { useEffect } from "react";
import { ArchivePage } from "../archive/ArchivePage";
import { Board } from "../board/Board";
import { DetailPanel, preloadDetail } from "../detail/DetailPanel";
import { boardStatus } from "../live/cards";
import { route } from "../navigation/navigate";
import { PAGE_NAMES } from "../navigation/route";
import { isCramped, isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { Banners } from "../status/Banners";
import { isHub } from "../team/hub";
import { Boundary } from "../ui/Boundary";
import { lazy } from "../ui/lazy";
import { Loading } from "../ui/Placeholder";
import { Toaster } from "../ui/Toaster";
import { Header } from "./Header";
import { Overlays, preloadOverlays } from "./Overlays";

const SettingsPage = lazy(async () => (await import("../settings/SettingsPage")).SettingsPage, <Loading />);
const HubSettings = lazy(async () => (await import("../team/HubSettings")).HubSettings, <Loading />);
const InboxPage = lazy(async () => (await import("../asks/InboxPage")).InboxPage, <Loading />);
const AuditPage = lazy(async () => (await import("../audit/AuditPage")).AuditPage, <Loading />);
const SearchPage = lazy(async () => (await import("../search/SearchPage")).SearchPage, <Loading />);
const UsagePage = lazy(async () => (await import("../usage/UsagePage")).UsagePage, <Loading />);
const HooksOffer = lazy(async () => (await import("../settings/HooksOffer")).HooksOffer);
const HistoryNotice = lazy(async () => (await import("../history/HistoryNotice")).HistoryNotice);

export function App() {
  const { page, card, focus } = useStore(route);
  const phone = useStore(isPhone);
  const cramped = useStore(isCramped);
  const loaded = useStore(boardStatus, (status) => status !== null);
  const asSidebar = focus && !phone;
  const covered = phone && card !== "";
  const offersSetup = page === "board" && loaded && !covered && !isHub;
  // What is fetched ahead must not hold up the first cards.
  useEffect(() => {
    if (!loaded) return;
    preloadOverlays();
    return preloadDetail();
  }, [loaded]);

  return (
    <Boundary>
      {!covered && <Header />}
      <Banners />
      {offersSetup && <HooksOffer />}
      {offersSetup && <HistoryNotice />}
      <main className="workspace" data-layout={asSidebar ? "focus" : "drawer"}>
        <div className="page" inert={covered}>
          <h1 className="visually-hidden">{PAGE_NAMES[page]}</h1>
          {page === "board" && <Board asSidebar={asSidebar} />}
          {page === "archive" && <ArchivePage asSidebar={asSidebar} />}
          {page === "search" && <SearchPage />}
          {page === "inbox" && <InboxPage asSidebar={asSidebar} />}
          {page === "usage" && <UsagePage />}
          {page === "audit" && <AuditPage />}
          {page === "settings" && (isHub ? <HubSettings /> : <SettingsPage />)}
        </div>
        {card && <DetailPanel id={card} />}
      </main>
      <Overlays />
      {/* An open card that reaches the lower left corner has its reply box there. */}
      <Toaster atTop={card !== "" && (focus || cramped)} />
    </Boundary>
  );
}
