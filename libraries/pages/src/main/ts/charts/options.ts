// Pieces of ECharts' options that all charts share.
import {least, most} from "../lists";
import {BAD, LINE, SOFT} from "../theme";

export const LEGEND = {top: 0, icon: "roundRect", itemWidth: 10, itemHeight: 10, textStyle: {color: SOFT}};

function axis(type: string, more: object, label: object) {
  return {
    type,
    axisLabel: {color: SOFT, hideOverlap: true, ...label},
    axisTick: {show: false},
    axisLine: {onZero: false, lineStyle: {color: "var(--edge)"}},
    splitLine: {lineStyle: {color: LINE}},
    nameLocation: "middle",
    nameGap: 28,
    nameTextStyle: {color: SOFT},
    ...more,
  };
}

export const valueAxis = (formatter: (value: number) => string, more = {}) =>
  axis("value", more, {formatter, showMaxLabel: "max" in more && more.max !== 1 ? false : undefined});
export const logAxis = (formatter: (value: number) => string, more = {}) => axis("log", more, {formatter});
export const nameAxis = (data: (string | number)[], more = {}, label = {}) => axis("category", {data, ...more}, label);

/** Values that span decades are spread by their logarithm. */
export function fittedAxis(values: number[], format: (value: number) => string, name?: string) {
  const spread = least(values) > 0 && most(values) > 30 * least(values);
  return (spread ? logAxis : valueAxis)(format, {scale: true, name});
}

export const dots = (name: string, color: string, data: unknown[], symbolSize = 6, opacity = 0.55) => ({
  type: "scatter",
  name,
  color,
  data,
  symbolSize,
  itemStyle: {opacity},
});

export const line = (name: string, color: string, data: unknown[], more = {}) => ({
  type: "line",
  name,
  color,
  data,
  symbol: "circle",
  symbolSize: 7,
  ...more,
});

/** A dashed line across a chart, such as a deadline. The axis must reach it. */
export const limit = (name: string, yAxis: number) => ({
  symbol: "none",
  silent: true,
  data: [{yAxis}],
  label: {formatter: () => name, position: "insideEndTop", color: BAD},
  lineStyle: {color: BAD},
});
