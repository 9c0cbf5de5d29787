import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isCopy, useApi } from "../api";
import { count, day, moment } from "../format";
import { Python, Traceback } from "../parts/code";
import {
  CopyButton,
  FindingLinks,
  Pending,
  Section,
  Status,
  Table,
  WebLink,
} from "../parts/common";
import { Graph } from "../parts/graph";
import { Tensors } from "../parts/tensors";
import { once, revisionsOf, Triage, useSender } from "../parts/triage";
import { useKeys } from "../route";
import type { Details } from "../types";

function Stages({ stages }: Details): JSX.Element {
  return (
    <ol class="stages" aria-label="Stages">
      <li>eager: reference</li>
      {stages.map(({ stage, result }) => (
        <li key={stage} data-result={result} title={result}>
          {stage}: {result === "agrees" || result === "differs" ? result : "skipped"}
        </li>
      ))}
    </ol>
  );
}

function Difference({ finding }: { finding: Details }): JSX.Element {
  return (
    <Section title="What differs">
      <p>{finding.detail}</p>
      {finding.comparison && <Tensors comparison={finding.comparison} stage={finding.stage} />}
      {finding.values && (
        <Table
          head={["Path", "eager", finding.stage]}
          rows={[
            [
              <code key="path">{finding.values.path}</code>,
              ...[finding.values.eager, finding.values.other].map((value) =>
                value ? `${value.text} (${value.type})` : "missing",
              ),
            ],
          ]}
        />
      )}
      {Object.entries({ eager: finding.eager_traceback, [finding.stage]: finding.traceback }).map(
        ([side, text]) =>
          text && (
            <figure key={side}>
              <figcaption>
                <b>{side}</b> raises
              </figcaption>
              <Traceback text={text} />
            </figure>
          ),
      )}
    </Section>
  );
}

function Blame({ finding }: { finding: Details }): JSX.Element | null {
  if (!finding.module && !finding.culprit) return null;
  return (
    <Section title="Where it goes wrong">
      {finding.module && (
        <p>
          The layer <code>{finding.module}</code> ({finding.module_type}), called at{" "}
          <code>{finding.module_place}</code>
        </p>
      )}
      {finding.culprit && (
        <p>
          It passes with <b>{finding.culprit}</b> switched off. <code>{finding.culprit_place}</code>
        </p>
      )}
      {finding.workaround && <Python source={finding.workaround.replaceAll("; ", "\n")} />}
    </Section>
  );
}

function Versions({ versions, bisection }: Details): JSX.Element {
  return (
    <Section title="Versions">
      {bisection?.first_bad && (
        <p>
          {bisection.last_good ? "Came with" : "Already in"} {bisection.first_bad}.{" "}
          {bisection.fixed_in && `Fixed in ${bisection.fixed_in}.`}
        </p>
      )}
      <Table
        head={["PyTorch", "Result", "Tried (UTC)"]}
        rows={versions.map(({ version, result, detail, campaign, tried_at }) => [
          version,
          `${result} ${detail}`,
          tried_at ? (
            <a key={campaign} href={`#/campaigns/${campaign}`}>
              {day(tried_at)}
            </a>
          ) : (
            "by bisect"
          ),
        ])}
      />
    </Section>
  );
}

function CaseProgram({ id }: { id: number }): JSX.Element {
  const item = useApi<{ original: string }>(`cases/${id}`);
  return item.data ? <pre>{item.data.original}</pre> : <Pending of={item} />;
}

function Case(props: { item: Details["cases"][number]; onSplit: () => void }): JSX.Element {
  const { item } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        Case {item.id}{" "}
        <span class="muted">
          campaign {item.campaign}, {item.family}: {item.detail}
        </span>
      </summary>
      {isOpen && <CaseProgram id={item.id} />}
      {!isCopy && item.family !== "script" && (
        <button type="button" onClick={once(props.onSplit)}>
          Split off: it has another cause
        </button>
      )}
    </details>
  );
}

export function FindingPage({ id }: { id: string }): JSX.Element {
  const details = useApi<Details>(`findings/${id}`);
  const sender = useSender(details.reload);
  useKeys({ c: () => document.getElementById("copy-script")?.click() });
  const finding = details.data;
  if (!finding) return <Pending of={details} />;
  const others = finding.cases.filter((item) => item.id !== finding.case);
  const file = `data:text/x-python;charset=utf-8,${encodeURIComponent(finding.reproducer)}`;
  const actions = (
    <>
      <CopyButton id="copy-script" text={finding.reproducer} />
      <a class="button" href={file} download={`repro_${finding.id}.py`}>
        Download
      </a>
    </>
  );
  return (
    <>
      <h1>{finding.title}</h1>
      <p class="facts">
        <Status status={finding.status} /> {finding.triage && <Status status={finding.triage} />}{" "}
        <code>{finding.id}</code> · {finding.kind} · family {finding.family} · cases:{" "}
        {count(finding.count)} · first seen {moment(finding.first_seen)} in {finding.first_version}
      </p>
      {finding.suppressed && (
        <p class="notice">
          Known: {finding.suppressed.reason} <WebLink url={finding.suppressed.url} />
        </p>
      )}
      <Stages {...finding} />
      <div class="columns">
        <div>
          <Section title="Reproducer" actions={actions}>
            <Python source={finding.reproducer} />
          </Section>
          <Difference finding={finding} />
          <Blame finding={finding} />
          {finding.graph && (
            <Section title="Graph">
              <Graph nodes={finding.graph} />
            </Section>
          )}
          <Section title="Reduction">
            <div class="pair">
              {Object.entries({ original: finding.original, reduced: finding.reduced }).map(
                ([name, text]) => (
                  <figure key={name}>
                    <figcaption>
                      <b>{name}</b> {text.trimEnd().split("\n").length} lines
                    </figcaption>
                    <pre class="long">{text}</pre>
                  </figure>
                ),
              )}
            </div>
          </Section>
          {others.length > 0 && (
            <Section title="Other cases">
              {others.map((item) => (
                <Case
                  key={item.id}
                  item={item}
                  onSplit={() => sender.send("triage", revisionsOf([finding]), { split: item.id })}
                />
              ))}
            </Section>
          )}
          <Section title="Issue draft" actions={<CopyButton text={finding.report} />}>
            <pre class="long">{finding.report}</pre>
          </Section>
        </div>
        <aside>
          <Triage finding={finding} sender={sender} />
          <Versions {...finding} />
          {finding.duplicates.length > 0 && (
            <Section title="Duplicates">
              <FindingLinks findings={finding.duplicates} />
            </Section>
          )}
        </aside>
      </div>
    </>
  );
}
