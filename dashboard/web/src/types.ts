// The replies of the JSON API: see docs/dashboard.md.

export interface Finding {
  id: string;
  title: string;
  kind: string;
  stage: string;
  family: string;
  status: string;
  count: number;
  operators: string[];
  first_seen: string;
  last_seen: string;
  first_version: string;
  last_version: string;
  triage: string | null;
  note: string | null;
  url: string | null;
  duplicate_of: string | null;
  revision: number;
  module: string | null;
  module_type: string | null;
  module_place: string | null;
  culprit: string | null;
  culprit_place: string | null;
  workaround: string | null;
  suppressed?: { reason: string; url: string } | null;
}

export interface FindingPage {
  total: number;
  page: number;
  per_page: number;
  findings: Finding[];
}

export interface Tensor {
  dtype: string;
  shape: number[];
  requires_grad: boolean;
  values: string[];
}

export interface Comparison {
  expression: string;
  eager: Tensor;
  other: Tensor;
  float64: Tensor | null;
  differing: number[];
  differing_count: number;
  is_cut: boolean;
  eager_error: string;
  other_error: string;
}

export interface GraphNode {
  role: string;
  label: string;
  type: string;
  sources: number[];
}

export interface Decision {
  made_at: string;
  decision: string;
  note: string;
  url: string;
  duplicate_of: string;
  split: number | null;
  is_undone: number;
}

export interface Version {
  version: string;
  result: string;
  detail: string;
  campaign: number | null;
  tried_at: string | null;
}

export interface Named {
  id: string;
  title: string;
}

export interface Value {
  type: string;
  text: string;
}

export interface Details extends Finding {
  detail: string;
  reproducer: string;
  original: string;
  reduced: string;
  traceback: string;
  eager_traceback: string;
  report: string;
  case: number;
  duplicates: Named[];
  versions: Version[];
  bisection: { first_bad: string | null; last_good: string | null; fixed_in: string | null } | null;
  values: { path: string; eager: Value | null; other: Value | null } | null;
  stages: { stage: string; result: string }[];
  comparison: Comparison | null;
  graph: GraphNode[] | null;
  cases: { id: number; campaign: number; family: string; state: string; detail: string }[];
  history: Decision[];
}

export interface CampaignRow {
  id: number;
  kind: string;
  state: string;
  started_at: string;
  torch_version: string;
  pyro_version: string;
  python_version: string;
  python: string;
  compiler: string;
  seconds: number | null;
  cases: number | null;
  features: number | null;
  replayed: number | null;
  to_replay: number | null;
  findings: number;
}

export type Counts = Record<string, number>;

export interface Campaign extends CampaignRow {
  settings: Record<string, unknown> | null;
  summary: {
    by_route?: Counts;
    by_family?: Counts;
    skips?: Counts;
    outcomes?: Record<string, Record<string, Counts>>;
    invalid?: number;
    pending?: number;
    interrupted?: boolean;
    held?: Record<string, Counts>;
    changed_lines?: number;
    changed_lines_reached?: number;
    changed_lines_not_reached?: string[];
  };
  samples: { seconds: number; cases: number; findings: number; features: number }[];
  seen: Named[];
  passed: Named[];
  changed: Named[];
}

export interface Overview {
  database: string;
  command_line?: string;
  findings: number;
  pending: number;
  latest: Campaign | null;
  news: Record<string, { total: number; findings: Finding[] }>;
}

export interface Coverage {
  routes: string[];
  parts: { kind: string; name: string; by_route: Counts }[];
}
