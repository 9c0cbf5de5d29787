import type { JSX } from "preact";
import { useApi } from "../api";
import { count, duration, moment } from "../format";
import { Progress, Trend } from "../parts/charts";
import { CopyButton, Pending, Section, State, Table } from "../parts/common";
import type { CampaignRow, Overview } from "../types";

const REFRESH_SECONDS = 3;
const MOST_SHOWN = 12;
const NEWS = ["regressed", "new", "changed", "fixed"];

function Empty({ database, command_line = "torchrift {}" }: Overview): JSX.Element {
  const command = (words: string): string => command_line.replace("{}", words);
  return (
    <>
      <h1>Nothing in {database} yet</h1>
      <Section title="Start a campaign" actions={<CopyButton text={command("fuzz --time 10m")} />}>
        <pre>{command("fuzz --time 10m")}</pre>
        <p>This page follows it as it runs.</p>
      </Section>
      <Section title="Or ask whether a script shows a bug">
        <pre>{command("check report.py")}</pre>
      </Section>
    </>
  );
}

function News({ status, news }: { status: string; news: Overview["news"] }): JSX.Element | null {
  const { total = 0, findings = [] } = news[status] ?? {};
  if (total === 0) return null;
  const more = total > MOST_SHOWN && <a href={`#/findings?status=${status}`}>All {count(total)}</a>;
  return (
    <Section title={`${status[0]?.toUpperCase()}${status.slice(1)}`} actions={more}>
      <Table
        head={["Title", "Kind", "Stage", "Cases"]}
        rows={findings.slice(0, MOST_SHOWN).map((finding) => [
          <a key={finding.id} class="title" href={`#/findings/${finding.id}`}>
            {finding.title}
          </a>,
          finding.kind,
          finding.stage,
          finding.count,
        ])}
      />
    </Section>
  );
}

export function OverviewPage(): JSX.Element {
  const overview = useApi<Overview>("overview", REFRESH_SECONDS);
  const all = useApi<{ campaigns: CampaignRow[] }>("campaigns", 10 * REFRESH_SECONDS).data;
  if (!overview.data) return <Pending of={overview} />;
  const { latest, news, findings, pending } = overview.data;
  if (!latest && findings === 0) return <Empty {...overview.data} />;
  const campaigns = all?.campaigns.filter((row) => row.kind === "fuzz").reverse() ?? [];
  return (
    <>
      <h1>Since the previous campaign</h1>
      {latest && (
        <p>
          <State campaign={latest} /> <a href={`#/campaigns/${latest.id}`}>Campaign {latest.id}</a>,{" "}
          {moment(latest.started_at)}, on PyTorch {latest.torch_version}: {count(latest.cases ?? 0)}{" "}
          programs in {duration(latest.seconds ?? 0)}. Cases not yet reduced: {count(pending)}.
        </p>
      )}
      {all?.campaigns
        .filter((row) => row.kind !== "fuzz" && row.state === "running")
        .map((row) => (
          <p key={row.id}>
            <State campaign={row} />{" "}
            <a href={`#/campaigns/${row.id}`}>
              {row.kind} {row.id}
            </a>
          </p>
        ))}
      <div class="tiles">
        {NEWS.map((status) => (
          <a
            key={status}
            href={`#/findings?status=${status}`}
            data-status={news[status]?.total ? status : ""}
          >
            <b>{count(news[status]?.total)}</b> {status}
          </a>
        ))}
        <a href="#/findings">
          <b>{count(findings)}</b> in all
        </a>
      </div>
      {NEWS.map((status) => (
        <News key={status} status={status} news={news} />
      ))}
      {latest && latest.samples.length > 1 && (
        <Section title={`During campaign ${latest.id}`}>
          <Progress {...latest} />
        </Section>
      )}
      {campaigns.length > 1 && (
        <Section title="From campaign to campaign">
          <Trend campaigns={campaigns} />
        </Section>
      )}
    </>
  );
}
