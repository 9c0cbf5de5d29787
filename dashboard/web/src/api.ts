import { useEffect, useState } from "preact/hooks";
import { getFromCopy } from "./copy";
import type { Finding } from "./types";

/** An exported copy has no server, and cannot be changed. */
export const isCopy = document.documentElement.dataset.mode === "copy";

async function request<Reply>(path: string, init?: RequestInit): Promise<Reply> {
  const response = await fetch(`api/${path}`, init);
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export function post(path: "triage" | "undo", body: object): Promise<{ findings: Finding[] }> {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

export interface Resource<Reply> {
  data?: Reply;
  error?: string;
  reload: () => void;
}

/** Keeps the last reply until the next one is there, so that a page does not flicker. */
export function useApi<Reply>(path: string, refreshSeconds = 0): Resource<Reply> {
  const [state, setState] = useState<{ data?: Reply; error?: string }>({});
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((count) => count + 1);
  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    (isCopy ? (getFromCopy(path) as Promise<Reply>) : request<Reply>(path))
      .then((data) => isCurrent && setState({ data }))
      .catch((error: Error) => isCurrent && setState({ error: error.message }))
      .finally(() => {
        if (isCurrent && refreshSeconds && !isCopy)
          timer = setTimeout(() => setRound(round + 1), refreshSeconds * 1000);
      });
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [path, round, refreshSeconds]);
  return { ...state, reload };
}
