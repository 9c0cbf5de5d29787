import type { JSX } from "preact";
import { useApi } from "../api";
import { FindingLinks, Pending, Section, Table } from "../parts/common";
import type { Campaign, Counts, Named } from "../types";
import { factsOf } from "./campaigns";

function figuresOf({ cases, seconds, features, findings, summary }: Campaign): Counts {
  const prefixed = (prefix: string, counts: Counts = {}): Counts =>
    Object.fromEntries(Object.entries(counts).map(([name, value]) => [`${prefix} ${name}`, value]));
  return {
    findings,
    programs: cases ?? 0,
    "programs a minute": Math.round((60 * (cases ?? 0)) / (seconds || 1)),
    features: features ?? 0,
    ...prefixed("family", summary.by_family),
    ...prefixed("route", summary.by_route),
    ...prefixed("skipped:", summary.skips),
  };
}

/** What the other campaign says of the findings that only this one has seen. */
function OnlyIn({ campaign, other }: { campaign: Campaign; other: Campaign }): JSX.Element {
  const among = (findings: Named[]) => (one: Named) => findings.some(({ id }) => id === one.id);
  const own = campaign.seen.filter((finding) => !among(other.seen)(finding));
  const groups = {
    [`They pass in campaign ${other.id}`]: own.filter(among(other.passed)),
    [`They fail otherwise in campaign ${other.id}`]: own.filter(among(other.changed)),
    [`Not tried in campaign ${other.id}`]: own.filter(
      (finding) => !among([...other.passed, ...other.changed])(finding),
    ),
  };
  return (
    <Section title={`Seen only in campaign ${campaign.id}`}>
      {own.length === 0 && <p class="muted">No finding.</p>}
      {Object.entries(groups).map(
        ([title, findings]) =>
          findings.length > 0 && (
            <figure key={title}>
              <figcaption>{title}</figcaption>
              <FindingLinks findings={findings} />
            </figure>
          ),
      )}
    </Section>
  );
}

export function ComparePage({ query }: { query: URLSearchParams }): JSX.Element {
  const first = useApi<Campaign>(`campaigns/${Number(query.get("a"))}`);
  const second = useApi<Campaign>(`campaigns/${Number(query.get("b"))}`);
  if (!first.data || !second.data) return <Pending of={first.data ? second : first} />;
  const isInOrder = first.data.started_at <= second.data.started_at;
  const [a, b] = isInOrder ? [first.data, second.data] : [second.data, first.data];
  const [before, after] = [figuresOf(a), figuresOf(b)];
  const [oldFacts, newFacts] = [factsOf(a), factsOf(b)];
  const names = [`Campaign ${a.id}`, `Campaign ${b.id}`];
  return (
    <>
      <h1>
        Campaigns {a.id} and {b.id}
      </h1>
      <div class="pair">
        <OnlyIn campaign={a} other={b} />
        <OnlyIn campaign={b} other={a} />
      </div>
      <Section title="Versions and settings that differ">
        <Table
          head={["Name", ...names]}
          rows={Object.keys({ ...oldFacts, ...newFacts })
            .filter((name) => oldFacts[name] !== newFacts[name])
            .map((name) => [name, oldFacts[name], newFacts[name]])}
        />
      </Section>
      <Section title="Figures">
        <Table
          head={["Figure", ...names, "Change"]}
          rows={Object.keys({ ...before, ...after }).map((name) => {
            const [from, to] = [before[name] ?? 0, after[name] ?? 0];
            return [name, from, to, to - from];
          })}
        />
      </Section>
    </>
  );
}
