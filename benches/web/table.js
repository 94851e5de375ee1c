// The rounds' results as the table of docs/measurements.md.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const framesOf = (rounds, name) =>
  new Map(rounds.flatMap((round) => round[name].log).map((line) => [line.frame, line]));

/** Over the frames that every contender was given. Where a clip has no labels, the peer's network stands in. */
function recall({ rounds, labels, zoom }, name, work) {
  const [found, peers] = [framesOf(rounds, name), framesOf(rounds, "networkAlone")];
  const zoomed = ({ cx, cy, size }) => ({ cx: cx * zoom, cy: cy * zoom, size: size * zoom });
  const truth = labels
    ? readFileSync(labels, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter(({ frame }) => peers.has(frame))
        .map((line) => ({ ...line, faces: line.faces.map(zoomed) }))
    : [...peers.values()];
  const files = Object.entries({ truth, log: [...found.values()] }).map(([file, lines]) => {
    writeFileSync(
      join(work, file),
      lines.map((line) => JSON.stringify({ type: "frame", ...line })).join("\n"),
    );
    return join(work, file);
  });
  return JSON.parse(execFileSync("python3", ["tests/tools/score.py", ...files])).recall;
}

function cells(clip, name, work) {
  const ms = median(clip.rounds.map((round) => round[name].ms)).toPrecision(3);
  const ratios = clip.rounds.map((round) => round[name].ms / round.bytes.ms);
  const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((ratio) =>
    ratio.toFixed(ratio < 2 ? 2 : 1),
  );
  return [
    ms,
    name === "bytes" ? "1" : `${middle} (${least} to ${most})`,
    `${(100 * recall(clip, name, work)).toFixed(1)}%`,
  ];
}

export function table(contenders, clips, work) {
  const heading = ["Contender", ...clips.flatMap(({ title }) => [`${title}: ms`, "Ratio", "Recall"])];
  const rows = Object.entries(contenders).map(([name, label]) => [
    label,
    ...clips.flatMap((clip) => cells(clip, name, work)),
  ]);
  return [heading, heading.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}
