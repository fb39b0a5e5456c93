import {
  best,
  byteRate,
  bytes,
  Card,
  Cards,
  capital,
  count,
  counted,
  Figures,
  flopRate,
  type Machine,
  machineText,
  most,
  type Prediction,
  percent,
  present,
} from "@orrery/pages";
import type {ComponentChildren} from "preact";
import type {NetworkMap} from "../api/rpcs";
import {Drawing, heat} from "./Drawing";

interface MachineProps {
  machine: Machine;
  networks: NetworkMap[];
  /** Those of a run, the busiest first. */
  links?: Prediction["links"];
  /** More cards. */
  children?: ComponentChildren;
}

function LevelCard({machine, map, below, peak}: {machine: Machine; map: NetworkMap; below?: NetworkMap; peak: number}) {
  const level = machine.levels.find(({name}) => name === map.level);
  const member = !below ? "device" : below.networkCount === machine.nodeCount ? "node" : "domain";
  const busiest = best(map.edges, (edge) => edge.utilisation);
  const [from, to] = [busiest.from, busiest.to].map((place) => map.vertices[place].name);
  const about = present([
    level &&
      `${capital(level.topology)}, at ${byteRate(level.bytesPerSecond)} a link: ${counted(level.switchCount, "switch")} and ${counted(level.linkCount, "cable")} in all, with a bisection of ${byteRate(level.bisectionBytesPerSecond)}.`,
    map.networkCount > 1 && `This is ${peak ? "the busiest" : "one"} of ${count(map.networkCount)} such networks.`,
    below && member === "domain" && `A domain is one ${below.level} network.`,
    map.dimensions.length > 3 && map.dimensions[3] > 1 && "Its slices along the third axis lie side by side.",
    map.partial && `Only a part is drawn${peak ? ", around its busiest link" : ""}.`,
    map.edges.some((edge) => edge.cableCount > 1) && "Switches that share traffic evenly are drawn as one.",
  ]).join(" ");
  return (
    <Card id={`level-${map.level}`} title={`Between ${member}s: ${map.level}`} about={about}>
      <Drawing map={map} member={member} peak={peak} label={`The links of ${map.level}`} />
      {peak > 0 && (
        <div class="legend">
          <span>
            {busiest.utilisation
              ? `Busiest: ${from} > ${to}, ${percent(busiest.utilisation)} busy.`
              : "It carries nothing."}
          </span>
          <span class="note">idle</span>
          <i style={{background: `linear-gradient(to right, ${[0, 0.5, 1].map(heat)})`}} />
          <span class="note">{percent(peak)} busy</span>
        </div>
      )}
    </Card>
  );
}

/** A machine from its outermost level in, with its links coloured by a run's traffic if there is one. */
export function MachineCards({machine, networks, links, children}: MachineProps) {
  const {device, deviceCount, description} = machine;
  const [busiest] = links ?? [];
  const peak = most(networks.flatMap((map) => map.edges.map((edge) => edge.utilisation)));
  const alike = busiest?.likeCount > 1 ? `, like ${counted(busiest.likeCount - 1, "other")}` : "";
  const matrix = device && Object.entries(device.matrixFlopsPerSecond).find(([type]) => /^(bf|fp)16$/.test(type));
  return (
    <Cards>
      <Card id="answer">
        <p class="verdict">
          {busiest
            ? `On ${machineText(machine)}, the busiest link is ${busiest.name}. It is ${percent(busiest.utilisation)} busy${alike}.`
            : `${machineText(machine)}${description && `: ${description}`}.`}
        </p>
        <Figures
          figures={[
            {name: "Devices", value: count(deviceCount), remark: device?.name},
            device && {
              name: "Memory of each",
              value: bytes(device.memoryBytes),
              remark: byteRate(device.memoryBytesPerSecond),
            },
            matrix && {name: `Peak in ${matrix[0]}`, value: flopRate(matrix[1])},
            busiest && {
              name: "On that link",
              value: bytes(busiest.sizeBytes),
              remark: `at ${byteRate(busiest.bytesPerSecond)}`,
            },
          ]}
        />
      </Card>
      {networks
        .map((map, place) => <LevelCard machine={machine} map={map} below={networks[place - 1]} peak={peak} />)
        .reverse()}
      {children}
    </Cards>
  );
}
