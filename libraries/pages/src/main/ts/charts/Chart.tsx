import {BarChart, HeatmapChart, LineChart, ScatterChart} from "echarts/charts";
import {
  GridComponent,
  LegendPlainComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
} from "echarts/components";
import {type ECharts, type EChartsCoreOption, init, use} from "echarts/core";
import {LabelLayout} from "echarts/features";
import {CanvasRenderer} from "echarts/renderers";
import {useLayoutEffect, useRef} from "preact/hooks";
import {type Maybe, present} from "../lists";
import {CARD, fontFamily, INK, resolve, useTheme} from "../theme";

use([
  BarChart,
  HeatmapChart,
  LineChart,
  ScatterChart,
  GridComponent,
  LegendPlainComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
  LabelLayout,
  CanvasRenderer,
]);

/** The bar, dot or cell under the pointer. */
export interface Mark {
  seriesIndex: number;
  dataIndex: number;
}

interface ChartProps {
  /** ECharts' option. A colour may be a variable of page.css. */
  option: EChartsCoreOption;
  height: number;
  /** What it shows, for a screen reader. */
  label: string;
  /** The lines of a tooltip, its title first. */
  explain: (mark: Mark) => Maybe<string>[];
  /** Whether the tooltip is for a place on the axis, and not for one mark. */
  byAxis?: boolean;
  onPick?: (mark: Mark) => void;
}

function withColours(value: unknown): unknown {
  if (typeof value === "string") return /^var\(--[a-z-]+\)$/.test(value) ? resolve(value) : value;
  if (Array.isArray(value)) return value.map(withColours);
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withColours(each)]));
}

/** An element, as ECharts would take a string for markup. */
function tooltip(lines: string[]): HTMLElement {
  const tip = Object.assign(document.createElement("div"), {className: "tip"});
  tip.append(...lines.map((textContent, i) => Object.assign(document.createElement(i ? "div" : "b"), {textContent})));
  return tip;
}

export function Chart({option, height, label, explain, byAxis, onPick}: ChartProps) {
  const holder = useRef<HTMLDivElement>(null);
  const drawn = useRef<ECharts>();
  useTheme();
  useLayoutEffect(() => {
    const chart = init(holder.current);
    const sizes = new ResizeObserver(() => {
      if (chart.getWidth() !== holder.current?.clientWidth || chart.getHeight() !== holder.current.clientHeight)
        chart.resize();
    });
    sizes.observe(chart.getDom());
    drawn.current = chart;
    return () => {
      sizes.disconnect();
      chart.dispose();
    };
  }, []);
  useLayoutEffect(() => {
    const whole = {
      animation: false,
      textStyle: {fontFamily: fontFamily()},
      grid: {
        left: 8,
        right: 24,
        top: option.legend ? 34 : 14,
        bottom: option.visualMap ? 30 : 4,
        outerBoundsMode: "same",
      },
      tooltip: {
        trigger: byAxis ? "axis" : "item",
        confine: true,
        backgroundColor: CARD,
        borderColor: "var(--edge)",
        textStyle: {color: INK},
        formatter: (marks: Mark | Mark[]) => tooltip(present(explain([marks].flat()[0]))),
      },
      ...option,
    };
    drawn.current?.setOption(withColours(whole) as EChartsCoreOption, {notMerge: true});
    drawn.current?.off("click");
    drawn.current?.on("click", (mark) => onPick?.(mark as Mark));
  });
  return <div ref={holder} class="chart" role="img" aria-label={label} style={{height}} />;
}
