import {SOFT, WORK} from "../theme";
import {Chart} from "./Chart";

/** Its column, its row and its value. */
type Cell = [number, number, number];

interface HeatChartProps {
  label: string;
  height: number;
  x: object;
  y: object;
  cells: Cell[];
  min?: number;
  max: number;
  format: (value: number) => string;
  colours?: string[];
  explain: (...cell: Cell) => string[];
  onPick?: (...cell: Cell) => void;
}

export function HeatChart({
  label,
  height,
  x,
  y,
  cells,
  min = 0,
  max,
  format,
  colours = ["var(--page)", WORK],
  explain,
  onPick,
}: HeatChartProps) {
  const option = {
    xAxis: x,
    yAxis: {...y, inverse: true},
    visualMap: {
      min,
      max,
      orient: "horizontal",
      right: 16,
      bottom: -10,
      itemWidth: 9,
      itemHeight: 120,
      text: [format(max), format(min)],
      hoverLink: false,
      textStyle: {color: SOFT},
      inRange: {color: colours},
    },
    series: {type: "heatmap", data: cells, progressive: 0, cursor: onPick ? "pointer" : "default"},
  };
  return (
    <Chart
      label={label}
      height={height}
      option={option}
      explain={(mark) => explain(...cells[mark.dataIndex])}
      onPick={(mark) => onPick?.(...cells[mark.dataIndex])}
    />
  );
}
