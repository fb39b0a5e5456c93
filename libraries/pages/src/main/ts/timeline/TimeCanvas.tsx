import {useLayoutEffect, useRef, useState} from "preact/hooks";
import {preciseSeconds} from "../format";
import {clamp} from "../lists";
import {CARD, fontFamily, LINE, resolve, SOFT, useTheme} from "../theme";
import {lengthOf, type Span, shifted, zoomed} from "./span";

/** The room for rows' names at the left, and for the axis at the top. */
export const GUTTER = 104;
export const AXIS = 22;

/** How time lies across a canvas. */
export class Frame {
  /** Pixels a second. */
  readonly scale: number;

  constructor(
    readonly span: Span,
    readonly width: number,
  ) {
    this.scale = (width - GUTTER) / lengthOf(span);
  }

  xOf(time: number): number {
    return GUTTER + (time - this.span.from) * this.scale;
  }

  timeAt(x: number): number {
    return this.span.from + (x - GUTTER) / this.scale;
  }
}

export interface Point {
  time: number;
  y: number;
  /** The time that two pixels stand for. */
  reach: number;
}

interface TimeCanvasProps {
  label: string;
  height: number;
  span: Span;
  onSpan: (span: Span) => void;
  /** The rows' names, each with the height of its middle. */
  names: [string, number][];
  paint: (pen: CanvasRenderingContext2D, frame: Frame) => void;
  titleAt: (point: Point) => string | undefined;
  onPoint: (point: Point) => void;
  /** More keys than those that zoom and pan. */
  keys?: Record<string, () => void>;
}

function paintAxis(pen: CanvasRenderingContext2D, frame: Frame, height: number) {
  const rough = 130 / frame.scale;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough * 0.8) ?? 10);
  const digits = Math.min(15, 2 + Math.ceil(Math.log10(frame.span.to / step + 1)));
  for (let tick = Math.ceil(frame.span.from / step); tick * step <= frame.span.to; tick++) {
    const x = Math.round(frame.xOf(tick * step));
    pen.fillStyle = resolve(LINE);
    pen.fillRect(x, 4, 1, height);
    pen.fillStyle = resolve(SOFT);
    if (x < frame.width - 60) pen.fillText(preciseSeconds(tick * step, digits), x + 5, 10);
  }
}

/** Rows over a time axis, which the pointer and the keys zoom and pan. */
export function TimeCanvas({label, height, span, onSpan, names, paint, titleAt, onPoint, keys}: TimeCanvasProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [width, setWidth] = useState(0);
  const [drag, setDrag] = useState<[number, number]>();
  const [inSight, setInSight] = useState(true);
  const frame = new Frame(span, width);
  const look = `${useTheme()} ${width} ${height}`;
  const painted = useRef<string>();

  useLayoutEffect(() => {
    const measure = () => setWidth(canvas.current?.clientWidth ?? 0);
    const sizes = new ResizeObserver(measure);
    // Two canvases follow one gesture, and one is often far away.
    const sight = new IntersectionObserver((changes) => setInSight(changes[changes.length - 1].isIntersecting), {
      rootMargin: "100px",
    });
    for (const watcher of [sizes, sight]) if (canvas.current) watcher.observe(canvas.current);
    measure();
    return () => {
      sizes.disconnect();
      sight.disconnect();
    };
  }, []);

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d", {alpha: false});
    if (!pen || width <= GUTTER || (!inSight && painted.current === look)) return;
    painted.current = look;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = resolve(CARD);
    pen.fillRect(0, 0, width + 1, height + 1);
    pen.font = `11px ${fontFamily()}`;
    pen.textBaseline = "middle";
    pen.fillStyle = resolve(SOFT);
    for (const [name, y] of names) pen.fillText(name, 0, y, GUTTER - 6);
    pen.rect(GUTTER, 0, width, height);
    pen.clip();
    paintAxis(pen, frame, height);
    paint(pen, frame);
    if (drag) {
      pen.fillStyle = "rgba(85,131,240,.25)";
      pen.fillRect(drag[0], 0, drag[1] - drag[0], height);
    }
  });

  const pointOf = (event: MouseEvent) => ({
    time: frame.timeAt(event.offsetX),
    y: event.offsetY,
    reach: 2 / frame.scale,
  });

  function wheel(event: WheelEvent) {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      onSpan(zoomed(span, Math.exp(clamp(event.deltaY / 200, -1, 1)), frame.timeAt(event.offsetX)));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      event.preventDefault();
      onSpan(shifted(span, (event.deltaX || event.deltaY) / frame.scale));
    }
  }

  function release(event: PointerEvent) {
    if (!drag) return;
    const [left, right] = [drag[0], event.offsetX].sort((a, b) => a - b);
    setDrag(undefined);
    if (right - left > 4) onSpan({from: frame.timeAt(left), to: frame.timeAt(right)});
    else onPoint(pointOf(event));
  }

  const actions: Record<string, (() => void) | undefined> = {
    "+": () => onSpan(zoomed(span, 0.5)),
    "=": () => onSpan(zoomed(span, 0.5)),
    "-": () => onSpan(zoomed(span, 2)),
    ArrowLeft: () => onSpan(shifted(span, -lengthOf(span) / 8)),
    ArrowRight: () => onSpan(shifted(span, lengthOf(span) / 8)),
    ...keys,
  };

  return (
    <canvas
      ref={canvas}
      class="time-canvas"
      aria-label={label}
      tabIndex={0}
      style={{height}}
      width={Math.round(width * devicePixelRatio)}
      height={Math.round(height * devicePixelRatio)}
      onWheel={wheel}
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        setDrag([event.offsetX, event.offsetX]);
      }}
      onPointerMove={(event) => {
        if (drag) setDrag([drag[0], event.offsetX]);
        else event.currentTarget.title = titleAt(pointOf(event)) ?? "";
      }}
      onPointerUp={release}
      onPointerCancel={() => setDrag(undefined)}
      onKeyDown={(event) => {
        const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
        if (action) event.preventDefault();
        action?.();
      }}
    />
  );
}
