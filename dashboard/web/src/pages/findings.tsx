import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isCopy, useApi } from "../api";
import { count, day } from "../format";
import { useKept } from "../kept";
import { Choice, Pending, Status } from "../parts/common";
import { DECISIONS, once, type Revisions, revisionsOf, useSender } from "../parts/triage";
import { useKeys, withQuery } from "../route";
import type { Finding, FindingPage } from "../types";

const FILTERS = [
  "status",
  "kind",
  "stage",
  "family",
  "route",
  "operator",
  "version",
  "campaign",
  "triage",
];
const COLUMNS = {
  status: "Status",
  title: "Title",
  kind: "Kind",
  stage: "Stage",
  family: "Family",
  count: "Cases",
  last_seen: "Last seen (UTC)",
};

function Filters({ query }: { query: URLSearchParams }): JSX.Element {
  const options = useApi<Record<string, string[]>>("filters").data;
  return (
    <search class="controls">
      <input
        id="search"
        type="search"
        aria-label="Search"
        placeholder="Words of titles, ids and notes"
        defaultValue={query.get("q") ?? ""}
        ref={(field) => {
          if (field && field !== document.activeElement) field.value = query.get("q") ?? "";
        }}
        onInput={(event) => location.replace(withQuery({ q: event.currentTarget.value, page: "" }))}
        onKeyDown={(event) => event.key === "Enter" && moveFocus(1)}
      />
      <a
        class={query.get("silent") ? "button chosen" : "button"}
        href={withQuery({ silent: query.get("silent") ? "" : "true", page: "" })}
        title="Wrong results that raise no error"
      >
        silent
      </a>
      {FILTERS.map((name) => (
        <Choice
          key={name}
          label={name}
          value={query.get(name) ?? ""}
          options={options?.[name] ?? []}
          onChoose={(value) => location.assign(withQuery({ [name]: value, page: "" }))}
        />
      ))}
      {query.size > 0 && <a href="#/findings">Clear</a>}
    </search>
  );
}

function moveFocus(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>("a.title")];
  const row = document.activeElement?.closest("tr");
  links[links.findIndex((link) => row?.contains(link)) + step]?.focus();
}

function Heading({
  name,
  label,
  sort,
}: {
  name: string;
  label: string;
  sort: string;
}): JSX.Element {
  const direction = sort.startsWith("-") ? "descending" : "ascending";
  const first = name === "count" || name === "last_seen" ? `-${name}` : name;
  const reverse = sort.startsWith("-") ? name : `-${name}`;
  const isSorted = sort.replace("-", "") === name;
  return (
    <th class={name} aria-sort={isSorted ? direction : undefined}>
      <a href={withQuery({ sort: isSorted ? reverse : first, page: "" })}>{label}</a>
    </th>
  );
}

function Cells({ finding }: { finding: Finding }): JSX.Element {
  return (
    <>
      <td>
        <Status status={finding.status} />
      </td>
      <td>
        <a class="title" href={`#/findings/${finding.id}`}>
          {finding.title}
        </a>{" "}
        {finding.triage && <Status status={finding.triage} />}{" "}
        {finding.suppressed && <Status status="known upstream" />}
        <div class="muted">
          <code>{finding.id}</code>
          {[finding.module, finding.culprit].map(
            (part) => part && !finding.title.includes(`(${part})`) && ` · ${part}`,
          )}
          {finding.duplicate_of && (
            <>
              {" · duplicate of "}
              <a href={`#/findings/${finding.duplicate_of}`}>{finding.duplicate_of}</a>
            </>
          )}
        </div>
      </td>
      <td class="kind">{finding.kind}</td>
      <td class="stage">{finding.stage}</td>
      <td class="family">{finding.family}</td>
      <td class="count">{count(finding.count)}</td>
      <td class="last_seen">{day(finding.last_seen)}</td>
    </>
  );
}

function Pager({ page, per_page, total }: FindingPage): JSX.Element {
  const pages = Math.max(Math.ceil(total / per_page), 1);
  return (
    <p class="controls">
      {page > 1 && <a href={withQuery({ page: `${Math.min(page - 1, pages)}` })}>Previous</a>}
      <span>
        Page {count(page)} of {count(pages)}
      </span>
      {page < pages && <a href={withQuery({ page: `${page + 1}` })}>Next</a>}
      <span class="muted keys">
        <kbd>/</kbd> search, <kbd>j</kbd> <kbd>k</kbd> move, <kbd>Enter</kbd> open, <kbd>x</kbd>{" "}
        select
      </span>
    </p>
  );
}

export function FindingsPage({ query }: { query: URLSearchParams }): JSX.Element {
  const list = useApi<FindingPage>(`findings?${query}`);
  const [ticked, setTicked] = useKept<Revisions>("ticked");
  const [undoable, setUndoable] = useState<Revisions | null>(null);
  const { send, alert } = useSender(list.reload);
  useKeys({
    "/": () => document.getElementById("search")?.focus(),
    j: () => moveFocus(1),
    k: () => moveFocus(-1),
    x: () => document.activeElement?.closest("tr")?.querySelector("input")?.click(),
  });
  const findings = list.data?.findings ?? [];
  const shown = revisionsOf(findings);
  const ids = Object.keys(ticked ?? {});
  const elsewhere = ids.filter((id) => !(id in shown)).length;
  const decide = async (decision: string): Promise<void> => {
    // A row that is in view counts as it is shown now.
    const seen = Object.fromEntries(ids.map((id) => [id, shown[id] ?? ticked?.[id] ?? 0]));
    const stored = await send("triage", seen, { decision });
    if (!stored) return;
    setUndoable(stored);
    setTicked(null);
  };
  const tick = (label: string, own: Finding[]): JSX.Element => {
    const isTicked = own.length > 0 && own.every(({ id }) => ids.includes(id));
    const others = Object.entries(ticked ?? {}).filter(([id]) => !own.some((f) => f.id === id));
    return (
      <input
        type="checkbox"
        aria-label={label}
        hidden={isCopy}
        checked={isTicked}
        onChange={() =>
          setTicked({ ...Object.fromEntries(others), ...(isTicked ? {} : revisionsOf(own)) })
        }
      />
    );
  };
  return (
    <>
      <h1>
        Findings <span class="muted">{count(list.data?.total)}</span>
      </h1>
      <Filters query={query} />
      {(ids.length > 0 || undoable || alert) && (
        <div class="controls notice bulk" role="status">
          {ids.length > 0 && (
            <>
              Mark {ids.length}
              {elsewhere > 0 && ` (${elsewhere} not on this page)`} as
              {DECISIONS.map((decision) => (
                <button key={decision} type="button" onClick={once(() => decide(decision))}>
                  {decision}
                </button>
              ))}
              <button type="button" onClick={() => setTicked(null)}>
                Untick all
              </button>
            </>
          )}
          {ids.length === 0 && undoable && (
            <>
              Marked {Object.keys(undoable).length}.
              <button
                type="button"
                onClick={once(() => send("undo", undoable).then(() => setUndoable(null)))}
              >
                Undo
              </button>
            </>
          )}
          {alert}
        </div>
      )}
      {!list.data && <Pending of={list} />}
      <table class="findings">
        <thead>
          <tr>
            <th>{tick("Select all", findings)}</th>
            {Object.entries(COLUMNS).map(([name, label]) => (
              <Heading key={name} name={name} label={label} sort={query.get("sort") ?? "kind"} />
            ))}
          </tr>
        </thead>
        <tbody>
          {findings.map((finding) => (
            <tr key={finding.id}>
              <td>{tick(`Select ${finding.id}`, [finding])}</td>
              <Cells finding={finding} />
            </tr>
          ))}
        </tbody>
      </table>
      {list.data?.total === 0 && <p class="muted">No finding matches.</p>}
      {list.data && <Pager {...list.data} />}
    </>
  );
}
