import {routine} from "../format";
import {most} from "../lists";
import {Swatch} from "../parts/ShareBar";
import {Chart} from "./Chart";
import {limit, nameAxis, valueAxis} from "./options";

export interface Layer {
  name: string;
  colour: string;
  /** One for each label. */
  values: number[];
}

interface StackChartProps {
  label: string;
  labels: string[];
  layers: Layer[];
  format: (value: number) => string;
  /** Columns, bars that lie beside labels of any length, or an area over time. */
  shape?: "columns" | "bars" | "area";
  /** For the axis of values. */
  scale?: object;
  ceiling?: {name: string; value: number};
  heading?: (label: string) => string;
}

export function StackChart({
  label,
  labels,
  layers,
  format,
  shape = "columns",
  scale,
  ceiling,
  heading = String,
}: StackChartProps) {
  const shown = layers.filter((layer) => most(layer.values) > 1e-12);
  const values = valueAxis(format, scale);
  const axes =
    shape === "bars"
      ? {xAxis: values, yAxis: nameAxis(labels, {inverse: true}, {width: 220, overflow: "break", hideOverlap: false})}
      : {xAxis: nameAxis(labels, {boundaryGap: shape === "columns"}), yAxis: values};
  const series = shown.map((layer, place) => ({
    ...(shape === "area"
      ? {type: "line", symbol: "none", lineStyle: {width: 0}, areaStyle: {opacity: 1}, step: "middle"}
      : {type: "bar", barMaxWidth: shape === "bars" ? 26 : 56, barCategoryGap: "18%"}),
    data: layer.values,
    color: layer.colour,
    stack: "all",
    emphasis: {disabled: true},
    markLine: ceiling && place === 0 ? limit(ceiling.name, ceiling.value) : undefined,
  }));
  return (
    <>
      <Chart
        label={label}
        height={shape === "bars" ? 50 + 38 * labels.length : 250}
        option={{...axes, series}}
        byAxis
        explain={({dataIndex}) => [
          heading(labels[dataIndex]),
          ...shown.map(
            ({name, values}) => values[dataIndex] > 1e-12 && `${routine(name)}: ${format(values[dataIndex])}`,
          ),
        ]}
      />
      <div class="keys">
        {shown.map(({name, colour}) => (
          <span title={name}>
            <Swatch colour={colour} />
            {routine(name)}
          </span>
        ))}
      </div>
    </>
  );
}
