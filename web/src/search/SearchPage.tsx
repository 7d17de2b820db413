import { SearchX, TextSearch } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { isComposing } from "../commands/bindings";
import { FILTER_FIELD_ID } from "../filters/FilterBar";
import { counted } from "../format/numbers";
import { Link } from "../navigation/Link";
import { navigate, route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { SearchField } from "../ui/SearchField";
import { destination, type Hit, leadingSnippet, type Snippet } from "./hits";
import { showMatch } from "./open";
import { Advice, HitHead, HitLine, kindOf, Progress } from "./parts";
import { SuggestionRow } from "./SuggestionRow";
import { stepThroughResults } from "./step";
import { nextStep } from "./suggestions";
import { LONGEST_QUERY, useSearch } from "./use-search";

const PAGE = 40;
/** The most that the server gives at once. */
const MOST = 200;

const type = (search: string) => navigate({ search }, "replace");

function leaveField(event: KeyboardEvent<HTMLInputElement>) {
  if (isComposing(event.nativeEvent) || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  event.currentTarget.blur();
  if (event.key !== "Escape") stepThroughResults(1);
}

export function SearchPage() {
  const typed = useStore(route, (now) => now.search);
  const q = typed.trim();
  const [wanted, setWanted] = useState({ q, limit: PAGE });
  const search = useSearch(q, wanted.q === q ? wanted.limit : PAGE, (_, fresh) => fresh);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!route.get().search) field.current?.focus();
  }, []);
  return (
    <section className="sheet search-page" aria-label="Search">
      <search>
        <SearchField
          ref={field}
          id={FILTER_FIELD_ID}
          className="palette-field"
          label="Search all sessions"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          enterKeyHint="search"
          maxLength={LONGEST_QUERY}
          value={typed}
          onType={type}
          onKeyDown={leaveField}
        >
          <Progress slow={search.slow} />
        </SearchField>
        <SuggestionRow typed={typed} field={field} onType={type} />
      </search>
      {q && search.gaps && (
        <p className="results-note search-gaps" role="status">
          {search.gaps}
        </p>
      )}
      <Results q={q} search={search} onMore={() => setWanted({ q, limit: search.question.limit + PAGE })} />
    </section>
  );
}

function Results({ q, search, onMore }: { q: string; search: ReturnType<typeof useSearch>; onMore(): void }) {
  const { question, hits, more, failure, pending, retry } = search;
  if (!q) {
    return (
      <Placeholder icon={TextSearch} title="Find any moment of any session">
        <p>The search reads titles, prompts, replies, thinking, tool calls and their output, and subagents.</p>
      </Placeholder>
    );
  }
  if (failure) return <Failed title="The search failed" failure={failure} retry={retry} />;
  if (!question.q) return <Loading />;
  if (hits.length === 0) {
    return (
      <Placeholder icon={SearchX} title={nextStep(question.q) ? "Go on typing" : "Nothing matches"}>
        <p role="status">
          <Advice q={question.q} />
        </p>
      </Placeholder>
    );
  }
  return (
    // Another search starts at the top.
    <div className="results" key={question.q}>
      <p className="results-note" role="status">
        {more ? `The best ${counted(hits.length, "card")}` : `${counted(hits.length, "card")} found`}
      </p>
      <ol>
        {hits.map((hit) => (
          <Result key={hit.id} hit={hit} />
        ))}
      </ol>
      {more && question.limit >= MOST && <p className="results-note">Add a word or a filter to see others.</p>}
      {more && question.limit < MOST && (
        <button type="button" className="button" aria-disabled={pending} onClick={onMore}>
          Show more
        </button>
      )}
    </div>
  );
}

function Result({ hit }: { hit: Hit }) {
  const best = leadingSnippet(hit);
  return (
    <li>
      <ResultLink hit={hit} snippet={best} headed />
      {hit.snippets.map((snippet) => snippet !== best && <ResultLink key={snippet.key} hit={hit} snippet={snippet} />)}
    </li>
  );
}

function ResultLink({ hit, snippet, headed }: { hit: Hit; snippet?: Snippet; headed?: boolean }) {
  const to = destination(hit, snippet);
  const isOpen = useStore(route, ({ card, at }) => card === to.card && at === to.at);
  return (
    <Link className="hit" to={to} aria-current={isOpen} onClick={showMatch}>
      {headed && <HitHead hit={hit} />}
      {snippet && <HitLine label={kindOf(snippet)} pieces={snippet.pieces} />}
    </Link>
  );
}
