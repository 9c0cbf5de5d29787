import type { JSX } from "preact";
import type { Comparison, Tensor } from "../types";
import { Table } from "./common";

const MOST_PRINTED = 96;
const WIDEST = 12;
const MOST_LISTED = 8;

const numberIn = (text = ""): number => Number(text.replace("inf", "Infinity"));

function columnsOf(tensor: Tensor, most: number): number {
  const last = tensor.shape.at(-1) || 1;
  return Math.min(last, most);
}

function indexOf(position: number, shape: number[]): string {
  const index = shape.map((size, dim) => {
    const stride = shape.slice(dim + 1).reduce((product, inner) => product * inner, 1);
    return Math.floor(position / stride) % size;
  });
  return `[${index.join(", ")}]`;
}

function Side(props: { name: string; tensor: Tensor; differing: Set<number> }): JSX.Element {
  const { tensor } = props;
  const columns = { gridTemplateColumns: `repeat(${columnsOf(tensor, WIDEST)}, max-content)` };
  return (
    <figure>
      <figcaption>
        <b>{props.name}</b> {tensor.dtype}[{tensor.shape.join(", ")}]
        {tensor.requires_grad && ", requires grad"}
      </figcaption>
      {tensor.values.length <= MOST_PRINTED && (
        <div class="elements" style={columns}>
          {tensor.values.map((value, position) =>
            props.differing.has(position) ? (
              <mark key={position}>{value}</mark>
            ) : (
              <span key={position}>{value}</span>
            ),
          )}
        </div>
      )}
    </figure>
  );
}

function HeatMap({ eager, other, differing }: Comparison): JSX.Element {
  const columns = columnsOf(eager, 128);
  const rows = Math.ceil(eager.values.length / columns);
  const gap = (at: number): number =>
    Math.abs(numberIn(eager.values[at]) - numberIn(other.values[at]));
  const widest = Math.max(...differing.map(gap).filter(Number.isFinite), Number.MIN_VALUE);
  const cell = Math.max(2, Math.min(18, 700 / columns, 300 / rows));
  return (
    <svg class="heat" role="img" viewBox={`0 0 ${columns} ${rows}`} width={columns * cell}>
      <title>Where the elements differ; stronger is further apart</title>
      {differing.map((at) => (
        <rect
          key={at}
          x={at % columns}
          y={Math.floor(at / columns)}
          width="1"
          height="1"
          opacity={Number.isFinite(gap(at)) ? 0.2 + (0.8 * gap(at)) / widest : 1}
        />
      ))}
    </svg>
  );
}

export function Tensors({
  comparison,
  stage,
}: {
  comparison: Comparison;
  stage: string;
}): JSX.Element {
  const { eager, other, float64, differing } = comparison;
  const marked = new Set(differing);
  const properties = (["shape", "dtype", "requires_grad"] as const).filter(
    (name) => `${eager[name]}` !== `${other[name]}`,
  );
  const hasCount = comparison.differing_count > 0;
  return (
    <>
      <div class="pair">
        <Side name="eager" tensor={eager} differing={marked} />
        <Side name={stage} tensor={other} differing={marked} />
      </div>
      {eager.values.length > MOST_PRINTED && differing.length > 0 && (
        <>
          <HeatMap {...comparison} />
          <Table
            head={["Furthest apart", "eager", stage]}
            rows={differing
              .slice(0, MOST_LISTED)
              .map((at) => [indexOf(at, eager.shape), eager.values[at], other.values[at]])}
          />
        </>
      )}
      <p>
        {properties.length > 0 && (
          <>
            <code>{comparison.expression}</code> differs in its {properties.join(" and ")}.{" "}
          </>
        )}
        {hasCount && (
          <>
            Elements of <code>{comparison.expression}</code> that differ:{" "}
            {comparison.differing_count}.{" "}
          </>
        )}
        {comparison.is_cut &&
          `Only ${eager.values.length.toLocaleString("en")} elements are shown. `}
        {hasCount &&
          float64 &&
          `Greatest error against float64: ${comparison.eager_error} in eager, ${comparison.other_error} in ${stage}.`}
      </p>
    </>
  );
}
