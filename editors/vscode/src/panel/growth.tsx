/** The size of the request, turn by turn. */

import { shortNumber } from "../format";
import type { Point } from "../protocol";

export function GrowthChart({ points }: { points: Point[] }) {
  const peak = points.reduce((most, { tokens }) => Math.max(most, tokens), 1);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return null;
  const summary = `${describe(first)}. ${describe(last)}. Peak: ${shortNumber(peak)} tokens.`;
  return (
    <section class="growth" style={{ "--bars": points.length }}>
      <div class="row-head">
        <h3>Growth by turn</h3>
        <span class="figure">peak {shortNumber(peak)} tokens</span>
      </div>
      <svg role="img" aria-label={summary} viewBox={`0 0 ${points.length} ${peak}`} preserveAspectRatio="none">
        {points.map((point, index) => (
          <rect
            class={point.compacted ? "compacted" : ""}
            x={index + 0.08}
            width={0.84}
            y={peak - point.tokens}
            height={point.tokens}
          >
            <title>{describe(point)}</title>
          </rect>
        ))}
      </svg>
      <div class="axis note">
        <span>Turn {first.turn}</span>
        {points.some(({ compacted }) => compacted) && (
          <span class="label">
            <span class="cell compacted" />
            compacted
          </span>
        )}
        <span>Turn {last.turn}</span>
      </div>
    </section>
  );
}

function describe({ turn, tokens, compacted }: Point): string {
  return `Turn ${turn}${compacted ? ", compacted" : ""}: ${shortNumber(tokens)} tokens`;
}
