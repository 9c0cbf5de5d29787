// Stands in for the server in an exported copy: see dashboard/export.cpp.

import type { Finding, FindingPage } from "./types";

type Row = Finding & Record<string, unknown>;

const replies = new Map<string, unknown>();
Object.assign(window, { torchriftReply: replies.set.bind(replies) });

function load(path: string): Promise<unknown> {
  if (replies.has(path)) return Promise.resolve(replies.get(path));
  const bytes = [...new TextEncoder().encode(path)];
  const script = document.createElement("script");
  script.src = `data/${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}.js`;
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(replies.get(path));
    script.onerror = () => reject(new Error(`this copy has no ${path}`));
    document.head.append(script);
  });
}

function matches(row: Row, name: string, value: string): boolean {
  const text = `${row.id} ${row.title} ${row.note ?? ""}`.toLowerCase();
  if (name === "q")
    return value
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word));
  if (name === "silent") return `${row.silent}` === value;
  if (name === "operator") return row.operators.some((token) => token.split("(")[0] === value);
  if (name === "triage") return (row.triage ?? "untriaged") === value;
  return name === "page" || name === "sort" || [row[name]].flat().includes(value);
}

function pageOf(rows: Row[], query: URLSearchParams): FindingPage {
  const sort = query.get("sort") ?? "kind";
  const key = sort.replace("-", "").replace("kind", "gravity");
  const sign = sort.startsWith("-") ? -1 : 1;
  const found = rows
    .filter((row) => [...query].every(([name, value]) => matches(row, name, value)))
    .sort((a, b) => sign * `${a[key]}`.localeCompare(`${b[key]}`, "en", { numeric: true }));
  const [page, length] = [Number(query.get("page") ?? 1), 50];
  const findings = found.slice((page - 1) * length, page * length);
  return { total: found.length, page, per_page: length, findings };
}

export async function getFromCopy(url: string): Promise<unknown> {
  const [path = "", query] = url.split("?");
  const reply = await load(path);
  return path === "findings" ? pageOf(reply as Row[], new URLSearchParams(query)) : reply;
}
