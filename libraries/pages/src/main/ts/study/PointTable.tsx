import type {Evaluation, Study} from "../api";
import {type Column, Table} from "../parts/Table";
import {formatOf, metricsOf, titleOf, varying} from "./metrics";

const SHORT: Record<string, string> = {
  tensor: "TP",
  pipeline: "PP",
  data: "DP",
  context: "CP",
  expert: "EP",
  virtual_stages: "VPP",
};

/** A column for each parameter and metric of some points, in a table whose rows may lack a point. */
export function pointColumns<Row>(
  study: Study,
  points: Evaluation[],
  pointOf: (row: Row) => Evaluation | undefined,
): Column<Row>[] {
  const parameters = varying(study, points).filter(
    (name) => !study.sizing || !/^nodes$|\.(sequence_parallel|expert_tensor)$/.test(name),
  );
  const heading = (name: string) => {
    const key = name.replace(/.*\./, "");
    return study.sizing ? (SHORT[key] ?? key.replaceAll("_", " ")) : name;
  };
  return [
    ...parameters.map((name) => ({title: heading(name), value: (row: Row) => pointOf(row)?.parameters[name]})),
    ...metricsOf(study, points).map((name) => ({
      title: titleOf(name, study),
      value: (row: Row) => pointOf(row)?.metrics[name],
      format: formatOf(name),
    })),
  ];
}

export function PointTable({
  study,
  points,
  onPick,
}: {
  study: Study;
  points: Evaluation[];
  onPick?: (point: Evaluation) => void;
}) {
  return (
    <Table<Evaluation>
      rows={points}
      onPick={onPick}
      marked={(point) => point.index === study.best?.index}
      columns={[
        {title: "Place", value: (point) => points.indexOf(point) + 1},
        ...pointColumns(study, points, (point: Evaluation) => point),
        {title: "Evaluation", value: (point) => point.index, format: String},
      ]}
    />
  );
}
