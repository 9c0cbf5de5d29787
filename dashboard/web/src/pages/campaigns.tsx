import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useApi } from "../api";
import { count, duration, moment, sum } from "../format";
import { Progress } from "../parts/charts";
import { Pending, Section, State, Table } from "../parts/common";
import type { Campaign, CampaignRow } from "../types";

export function CampaignsPage(): JSX.Element {
  const list = useApi<{ campaigns: CampaignRow[] }>("campaigns", 5);
  const [ticked, setTicked] = useState<number[]>([]);
  if (!list.data) return <Pending of={list} />;
  const toggle = (id: number): void =>
    setTicked(
      ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id].slice(-2),
    );
  return (
    <>
      <h1>Campaigns</h1>
      <p>
        {ticked.length === 2 ? (
          <a class="button primary" href={`#/compare?a=${ticked[0]}&b=${ticked[1]}`}>
            Compare
          </a>
        ) : (
          <span class="muted">Tick two to compare them.</span>
        )}
      </p>
      <Table
        head={["", "Campaign", "Started", "PyTorch", "Length", "Programs", "Features", "Findings"]}
        rows={list.data.campaigns.map((row) => [
          <input
            key="tick"
            type="checkbox"
            aria-label={`Select ${row.id}`}
            checked={ticked.includes(row.id)}
            onChange={() => toggle(row.id)}
          />,
          <span key="name">
            <a href={`#/campaigns/${row.id}`}>
              {row.kind} {row.id}
            </a>{" "}
            <State campaign={row} />
          </span>,
          moment(row.started_at),
          row.torch_version,
          duration(row.seconds),
          row.cases ?? 0,
          row.features ?? 0,
          row.findings,
        ])}
      />
    </>
  );
}

export function factsOf(campaign: Campaign): Record<string, string> {
  const settings = Object.entries(campaign.settings ?? {});
  return {
    PyTorch: campaign.torch_version,
    Pyro: campaign.pyro_version || "none",
    Python: `${campaign.python_version}, ${campaign.python}`,
    compiler: campaign.compiler,
    ...Object.fromEntries(settings.map(([name, value]) => [name, [value].flat().join(", ")])),
  };
}

function Outcomes({ summary }: Campaign): JSX.Element {
  const rows = Object.entries(summary.outcomes ?? {}).flatMap(([family, routes]) =>
    Object.entries(routes).map(([route, { pass = 0, fail = 0, ...skips }]) => {
      const reasons = Object.entries(skips).sort((a, b) => b[1] - a[1]);
      const listed = reasons.map(([reason, times]) => `${reason} (${count(times)})`).join("; ");
      return [family, route, pass, fail, sum(Object.values(skips)), listed];
    }),
  );
  return <Table head={["Family", "Route", "Agree", "Differ", "Skipped", "Reasons"]} rows={rows} />;
}

export function CampaignPage({ id }: { id: string }): JSX.Element {
  const resource = useApi<Campaign>(`campaigns/${id}`, 5);
  const campaign = resource.data;
  if (!campaign) return <Pending of={resource} />;
  const held = Object.entries(campaign.summary.held ?? {});
  return (
    <>
      <h1>
        Campaign {campaign.id} <State campaign={campaign} />
      </h1>
      <p>
        <code>{campaign.kind}</code>, {moment(campaign.started_at)}, {duration(campaign.seconds)}.
        Programs: {count(campaign.cases)}. Invalid: {count(campaign.summary.invalid)}.{" "}
        <a href={`#/findings?campaign=${campaign.id}`}>Findings: {count(campaign.findings)}</a>.{" "}
        {campaign.kind === "fuzz" && <a href={`#/coverage?campaign=${campaign.id}`}>Coverage</a>}
      </p>
      {campaign.state === "silent" && (
        <p class="notice">It stopped without ending, so these figures are of its last save.</p>
      )}
      {campaign.summary.changed_lines !== undefined && (
        <Section title="Changed lines">
          <p>
            Reached {campaign.summary.changed_lines_reached} of {campaign.summary.changed_lines}.
          </p>
          {campaign.summary.changed_lines_not_reached?.map((place) => (
            <div key={place}>
              Not reached: <code>{place}</code>
            </div>
          ))}
        </Section>
      )}
      {held.length > 0 && (
        <Section title="Tried, and held">
          <Table
            head={["What", "Values"]}
            rows={held.map(([topic, counts]) => [topic, Object.keys(counts).join(", ")])}
          />
        </Section>
      )}
      <Progress {...campaign} />
      {campaign.summary.outcomes && (
        <Section title="Cases">
          <Outcomes {...campaign} />
        </Section>
      )}
      <Section title="Versions and settings">
        <Table head={["Name", "Value"]} rows={Object.entries(factsOf(campaign))} />
      </Section>
    </>
  );
}
