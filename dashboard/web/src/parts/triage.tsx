import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { isCopy, post } from "../api";
import { moment } from "../format";
import { useKept } from "../kept";
import type { Decision, Details, Finding } from "../types";
import { Section, WebLink } from "./common";

export const DECISIONS = ["confirmed", "reported", "wont-fix", "not-a-bug", "untriaged"];

/** By id, the revision that was on the page. The server refuses to overwrite a later one. */
export type Revisions = Record<string, number>;

export const revisionsOf = (findings: Finding[]): Revisions =>
  Object.fromEntries(findings.map(({ id, revision }) => [id, revision]));

interface Sender {
  /** Gives the new revisions, or null when nothing was stored. */
  send: (path: "triage" | "undo", seen: Revisions, change?: object) => Promise<Revisions | null>;
  alert: JSX.Element | null;
}

/** The second click of a double click would land on whatever the first has put there. */
export const once =
  (action: () => unknown) =>
  (event: MouseEvent): void => {
    if (event.detail < 2) action();
  };

export function useSender(onChange: () => void): Sender {
  const [error, setError] = useState("");
  const isSending = useRef(false);
  const send: Sender["send"] = async (path, revisions, change = {}) => {
    if (isSending.current) return null;
    isSending.current = true;
    try {
      const reply = await post(path, { ids: Object.keys(revisions), revisions, ...change });
      setError("");
      return revisionsOf(reply.findings);
    } catch (refusal) {
      setError((refusal as Error).message);
      return null;
    } finally {
      isSending.current = false;
      onChange();
    }
  };
  return { send, alert: error ? <p role="alert">{error}</p> : null };
}

type Fields = Record<"decision" | "duplicate_of" | "url" | "note", string>;

function Form({ finding, send }: { finding: Details; send: Sender["send"] }): JSX.Element {
  // Only what was edited, so that the rest follows what others decide.
  const [edits, keepEdits] = useKept<Partial<Fields>>(`edits ${finding.id}`);
  const fields: Fields = {
    decision: finding.triage ?? "untriaged",
    duplicate_of: finding.duplicate_of ?? "",
    url: finding.url ?? "",
    note: finding.note ?? "",
    ...edits,
  };
  const bound = (name: keyof Fields) => ({
    value: fields[name],
    onInput: (event: Event): void =>
      keepEdits({ ...edits, [name]: (event.currentTarget as HTMLInputElement).value }),
  });
  const onSubmit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    if (!edits) return;
    const { decision, duplicate_of, ...texts } = fields;
    const change = decision === "duplicate" ? { duplicate_of } : { decision };
    if (await send("triage", revisionsOf([finding]), { ...texts, ...change })) keepEdits(null);
  };
  return (
    <form onSubmit={onSubmit}>
      <label>
        Decision
        <select {...bound("decision")}>
          {[...DECISIONS, "duplicate"].map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      </label>
      {fields.decision === "duplicate" && (
        <label>
          Duplicate of
          <input required {...bound("duplicate_of")} />
        </label>
      )}
      <label>
        Upstream link
        <input type="url" {...bound("url")} />
      </label>
      <label>
        Note
        <textarea rows={2} {...bound("note")} />
      </label>
      <div class="controls">
        <button type="submit" class="primary" disabled={!edits}>
          Save
        </button>
        {edits && (
          <>
            <button type="button" onClick={() => keepEdits(null)}>
              Discard
            </button>
            <span class="muted">Not saved yet</span>
          </>
        )}
      </div>
    </form>
  );
}

function Entry({ entry }: { entry: Decision }): JSX.Element {
  const original = entry.duplicate_of;
  return (
    <li class={entry.is_undone ? "undone" : ""}>
      <b>{entry.split ? `case ${entry.split} split off` : entry.decision || "untriaged"}</b>{" "}
      {original && <a href={`#/findings/${original}`}>of {original}</a>}{" "}
      <span class="muted">
        {moment(entry.made_at)}
        {entry.is_undone ? ", undone" : ""}
      </span>
      <div>{entry.note}</div>
      <WebLink url={entry.url} />
    </li>
  );
}

export function Triage({ finding, sender }: { finding: Details; sender: Sender }): JSX.Element {
  const standing = finding.history.filter((entry) => !entry.is_undone).length;
  const undo = !isCopy && standing > 0 && (
    <button type="button" onClick={once(() => sender.send("undo", revisionsOf([finding])))}>
      Undo
    </button>
  );
  return (
    <Section title="Triage" actions={undo}>
      {!isCopy && <Form finding={finding} send={sender.send} />}
      {isCopy && finding.history.length === 0 && <p class="muted">Not triaged.</p>}
      {sender.alert}
      <ol class="history">
        {finding.history.map((entry) => (
          <Entry key={entry.made_at} entry={entry} />
        ))}
      </ol>
    </Section>
  );
}
