import {useState} from "preact/hooks";
import type {Pipeline} from "../api";
import {capital, counted, preciseSeconds, seconds} from "../format";
import {distinct, most, sum} from "../lists";
import {Card} from "../parts/Card";
import {Swatch} from "../parts/ShareBar";
import {IDLE, INK, resolve} from "../theme";
import {type Rgb, rgbOf, Strip} from "./Strip";
import {lengthOf, type Span, within, zoomed} from "./span";
import {AXIS, type Frame, GUTTER, type Point, TimeCanvas} from "./TimeCanvas";

type Pass = Pipeline["stages"][number]["passes"][number];

interface PipelineCardProps {
  pipeline: Pipeline;
  whole: Span;
  span: Span;
  onSpan: (span: Span) => void;
}

/** Two shades of each, for a stage's chunks in turn. */
const COLOURS: Record<string, [string, string]> = {
  forward: ["#3563d8", "#6189ec"],
  backward: ["#1b8560", "#3aa67f"],
  "input gradient": ["#5c8a1e", "#7ba63c"],
  "weight gradient": ["#7a5bd6", "#9a80e6"],
};

/** Paired passes run at once, and then share their row's height. */
function halfOf(passes: Pass[], place: number): number | undefined {
  const pass = passes[place];
  const paired = [passes[place - 1], passes[place + 1]].some(
    (other) => other && other.beginSeconds < pass.endSeconds && other.endSeconds > pass.beginSeconds,
  );
  return paired ? Number(pass.direction !== "forward") : undefined;
}

/** The longest time in which passes are wide enough for their numbers. */
function legibleLength(passes: Pass[]): number {
  const forward = passes.filter((pass) => pass.direction === "forward");
  return (90 * sum(forward.map((pass) => pass.endSeconds - pass.beginSeconds))) / forward.length;
}

export function PipelineCard({
  pipeline: {stages, omittedPassCount},
  whole,
  span: shared,
  onSpan: onShared,
}: PipelineCardProps) {
  const [untouched, setUntouched] = useState(true);
  const legible = legibleLength(stages[0].passes);
  const around = (time: number) => within({from: time - legible / 2, to: time + legible / 2}, whole);
  const dense = lengthOf(whole) > 1.5 * legible;
  // A step of thousands of passes opens where the first backward pass ends the warm-up.
  const turn = stages[stages.length - 1].passes.find((pass) => pass.direction !== "forward")?.beginSeconds ?? 0;
  const span = dense && untouched && lengthOf(shared) >= lengthOf(whole) ? around(turn + legible / 4) : shared;
  function onSpan(next: Span) {
    setUntouched(false);
    onShared(next);
  }

  const [chosen, choose] = useState<{stage: number; pass: Pass}>();
  const pitch = stages.length <= 8 ? 32 : stages.length <= 32 ? 24 : 12;
  const thickness = pitch - (pitch > 12 ? 4 : 2);
  const topOf = (stage: number) => AXIS + stage * pitch;
  const chunked = stages.some(({passes}) => passes.some((pass) => pass.chunk !== passes[0].chunk));
  const describe = (stage: number, pass: Pass) =>
    `${capital(pass.direction)} of micro-batch ${pass.microBatch + 1}${chunked ? ` through chunk ${pass.chunk}` : ""} on stage ${stage}, from ${preciseSeconds(pass.beginSeconds, 7)} for ${seconds(pass.endSeconds - pass.beginSeconds)}.`;

  function at({time, y, reach}: Point) {
    const stage = Math.floor((y - AXIS) / pitch);
    const passes = stages[stage]?.passes ?? [];
    const half = Number(y - topOf(stage) > thickness / 2);
    const near = (slack: number) =>
      passes.find(
        (each, place) =>
          each.beginSeconds - slack <= time &&
          time <= each.endSeconds + slack &&
          (halfOf(passes, place) ?? half) === half,
      );
    const pass = near(0) ?? near(reach);
    return pass && {stage, pass};
  }

  function step(down: number, along: number) {
    const stage = chosen ? chosen.stage + down : 0;
    const passes = stages[stage]?.passes ?? [];
    const own = passes.findIndex(
      (each) =>
        each.microBatch === chosen?.pass.microBatch &&
        each.direction === chosen.pass.direction &&
        (down || each.chunk === chosen.pass.chunk),
    );
    const pass = passes[own < 0 ? 0 : own + along];
    if (pass) choose({stage, pass});
  }

  function paint(pen: CanvasRenderingContext2D, frame: Frame) {
    const strip = new Strip(frame, 2 * stages.length);
    const shades = new Map<string, Rgb[]>(Object.entries(COLOURS).map(([name, pair]) => [name, pair.map(rgbOf)]));
    const numbers: [string, number, number][] = [];
    const outlines = new Path2D();
    stages.forEach(({passes}, stage) => {
      pen.fillStyle = resolve(IDLE);
      pen.fillRect(GUTTER, topOf(stage), frame.width, thickness);
      passes.forEach((pass, place) => {
        const [left, right] = [frame.xOf(pass.beginSeconds), frame.xOf(pass.endSeconds)];
        const colour = shades.get(pass.direction)?.[
          Math.floor(pass.chunk / stages.length + Number(pass.chunk % stages.length !== stage)) % 2
        ];
        if (right < GUTTER || left > frame.width || !colour) return;
        const half = halfOf(passes, place);
        const [top, height] =
          half === undefined ? [topOf(stage), thickness] : [topOf(stage) + (half * thickness) / 2, thickness / 2];
        for (const lane of half === undefined ? [0, 1] : [half])
          strip.add(2 * stage + lane, left, right - (right - left > 4 ? 0.8 : 0), colour);
        const text = String(pass.microBatch + 1);
        const [from, to] = [Math.max(GUTTER, left), Math.min(frame.width, right)];
        if (to - from > 6.5 * text.length + 1 && height >= 10) numbers.push([text, (from + to) / 2, top + height / 2]);
        if (pass.microBatch === chosen?.pass.microBatch) outlines.rect(left, top, right - left, height);
      });
    });
    strip.draw(
      pen,
      stages.flatMap((_, stage) =>
        [0, 1].map((half): [number, number] => [topOf(stage) + (half * thickness) / 2, thickness / 2]),
      ),
    );
    pen.fillStyle = "#fff";
    pen.textAlign = "center";
    for (const [text, x, y] of numbers) pen.fillText(text, x, y + 0.5);
    pen.strokeStyle = resolve(INK);
    pen.lineWidth = 1.5;
    pen.stroke(outlines);
  }

  const batches = 1 + most(stages[0].passes.map((pass) => pass.microBatch));
  const part =
    lengthOf(span) < lengthOf(whole) ? ` ${seconds(lengthOf(span))} of ${seconds(lengthOf(whole))} is in sight.` : "";
  const omitted = Number(omittedPassCount) > 0 ? ` The last ${counted(omittedPassCount, "pass")} are left out.` : "";
  return (
    <Card
      id="pipeline"
      title="Pipeline schedule"
      menu="Pipeline"
      about={`${counted(batches, "micro-batch")} through ${counted(stages.length, "stage")}. Numbers are micro-batches${chunked ? ", and a stage’s chunks take two shades in turn" : ""}.${part}${omitted}`}
    >
      <div class="tools">
        <button type="button" onClick={() => onSpan(zoomed(span, 0.4))}>
          Zoom in
        </button>
        <button type="button" onClick={() => onSpan(zoomed(span, 2.5))}>
          Zoom out
        </button>
        <button type="button" onClick={() => onSpan(whole)}>
          Whole step{" "}
        </button>
        {dense &&
          Object.entries({Start: whole.from, Middle: (whole.from + whole.to) / 2, End: whole.to}).map(
            ([name, time]) => (
              <button type="button" onClick={() => onSpan(around(time))}>
                {name}
              </button>
            ),
          )}
        {distinct(stages.flatMap(({passes}) => distinct(passes.map((pass) => pass.direction)))).map((direction) => (
          <span>
            <Swatch colour={COLOURS[direction]?.[0]} />
            {capital(direction)}
          </span>
        ))}
        <span>
          <Swatch colour={IDLE} />
          Bubble, transfers and the optimizer
        </span>
      </div>
      <TimeCanvas
        label="The passes of each stage over time"
        height={topOf(stages.length)}
        span={span}
        onSpan={onSpan}
        names={stages.map((_, stage) => [`Stage ${stage}`, topOf(stage) + thickness / 2])}
        paint={paint}
        titleAt={(point) => {
          const found = at(point);
          return found && describe(found.stage, found.pass);
        }}
        onPoint={(point) => choose(at(point))}
        keys={{ArrowUp: () => step(-1, 0), ArrowDown: () => step(1, 0), ",": () => step(0, -1), ".": () => step(0, 1)}}
      />
      <p class="selected" aria-live="polite">
        {chosen ? describe(chosen.stage, chosen.pass) : "Click a pass to follow its micro-batch through the stages."}
      </p>
    </Card>
  );
}
