import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Resource } from "../api";
import type { CampaignRow, Named } from "../types";

export function Pending({ of }: { of: Resource<unknown> }): JSX.Element {
  return of.error ? <p role="alert">{of.error}</p> : <p class="muted">Loading…</p>;
}

export function Status({ status }: { status: string }): JSX.Element {
  return (
    <span class="badge" data-status={status}>
      {status}
    </span>
  );
}

/** A merged database may hold any text as a link. */
export function WebLink({ url }: { url: string }): JSX.Element {
  return /^https?:\/\//.test(url) ? (
    <a href={url} rel="noreferrer">
      {url}
    </a>
  ) : (
    <span>{url}</span>
  );
}

export function FindingLinks({ findings }: { findings: Named[] }): JSX.Element {
  return (
    <ul>
      {findings.map(({ id, title }) => (
        <li key={id}>
          <a href={`#/findings/${id}`}>{title}</a>
        </li>
      ))}
    </ul>
  );
}

/** Nothing for one that has ended as planned. */
export function State({ campaign }: { campaign: CampaignRow }): JSX.Element | null {
  const { state, replayed, to_replay } = campaign;
  if (state === "ended") return null;
  return (
    <>
      <Status status={state === "silent" ? "killed" : state} />
      {to_replay !== null && ` ${replayed} of ${to_replay} reproducers`}
    </>
  );
}

export function Section(props: {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section aria-label={props.title}>
      <div class="heading">
        <h2>{props.title}</h2>
        {props.actions}
      </div>
      {props.children}
    </section>
  );
}

export function Table(props: { head: string[]; rows: ComponentChildren[][] }): JSX.Element {
  const align = (column: number): string =>
    typeof props.rows[0]?.[column] === "number" ? "number" : "";
  return (
    <div class="scroll">
      <table class={props.head.length > 3 ? "stacks" : ""}>
        <thead>
          <tr>
            {props.head.map((cell, column) => (
              <th key={column} class={align(column)}>
                {cell}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column} class={align(column)} data-label={props.head[column]}>
                  {typeof cell === "number" ? cell.toLocaleString("en") : cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Choice(props: {
  label: string;
  value: string;
  options: string[];
  none?: string;
  onChoose: (value: string) => void;
}): JSX.Element {
  return (
    <select
      aria-label={props.label}
      class={props.value ? "chosen" : ""}
      value={props.value}
      onChange={(event) => props.onChoose(event.currentTarget.value)}
    >
      <option value="">{props.none ?? props.label}</option>
      {[...new Set([...props.options, props.value])].filter(Boolean).map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

async function copy(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Over plain HTTP to another machine there is only the old way.
  const field = document.body.appendChild(document.createElement("textarea"));
  field.value = text;
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  if (!isCopied) throw new Error("refused");
}

export function CopyButton({ text, id }: { text: string; id?: string }): JSX.Element {
  const [label, setLabel] = useState("Copy");
  const onClick = (): void => {
    copy(text)
      .then(() => setLabel("Copied"))
      .catch(() => setLabel("Not allowed"))
      .finally(() => setTimeout(() => setLabel("Copy"), 2000));
  };
  return (
    <button type="button" id={id} class={id && "primary"} onClick={onClick} aria-live="polite">
      {label}
    </button>
  );
}
