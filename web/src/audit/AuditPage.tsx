import "./audit.css";
import { ScrollText, SearchX } from "lucide-react";
import { Fragment } from "react";
import { day } from "../format/time";
import { route } from "../navigation/navigate";
import { NO_AUDIT_FILTERS } from "../navigation/route";
import { useStore } from "../state/store";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { EventRow } from "./EventRow";
import { filterBy, Toolbar } from "./Toolbar";
import { useTrail } from "./use-trail";

export function AuditPage() {
  const filters = useStore(route, (now) => now.audit);
  const trail = useTrail(filters);
  return (
    <section className="sheet audit" aria-label="Audit trail">
      <Toolbar filters={filters} events={trail.page?.events ?? []} />
      <Events {...trail} />
    </section>
  );
}

function Events({ page, failure, refresh, showOlder }: ReturnType<typeof useTrail>) {
  if (!page) return failure ? <Failed title="The trail did not load" failure={failure} retry={refresh} /> : <Loading />;
  if (page.events.length === 0) {
    return page.isFiltered ? (
      <Placeholder icon={SearchX} title="No events match">
        <p>The search looks at what happened, who did it, the card's title and the exact input.</p>
        <button type="button" className="button" onClick={() => filterBy(NO_AUDIT_FILTERS)}>
          Show all events
        </button>
      </Placeholder>
    ) : (
      <Placeholder icon={ScrollText} title="Nothing is recorded yet">
        <p>Each ask, answer, prompt, launch and change to a gate will be here, with who did it and the exact input.</p>
      </Placeholder>
    );
  }
  const days = page.events.map(({ at }) => day(at));
  return (
    <div className="audit-events">
      {page.events.map((event, index) => (
        <Fragment key={event.id}>
          {days[index] !== days[index - 1] && <h2 className="audit-day">{days[index]}</h2>}
          <EventRow event={event} />
        </Fragment>
      ))}
      <div className="audit-end">
        {failure && <p role="alert">{failure.message}</p>}
        {page.next && (
          <button type="button" className="button" onClick={showOlder}>
            Show older events
          </button>
        )}
      </div>
    </div>
  );
}
