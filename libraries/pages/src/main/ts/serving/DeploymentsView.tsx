import type {DeploymentOption, DeploymentRanking} from "../api";
import {Chart} from "../charts/Chart";
import {dots, fittedAxis, LEGEND, line} from "../charts/options";
import {count, counted, number, seconds} from "../format";
import {Answer} from "../parts/Answer";
import {Card, Cards} from "../parts/Card";
import {Settings} from "../parts/Settings";
import {Table} from "../parts/Table";
import {BAD, WORK} from "../theme";
import {WorkersCard} from "./ServingView";
import {costTitle, resultColumns, workersText} from "./words";

interface DeploymentsProps {
  ranking: DeploymentRanking;
  subject?: string;
  priced?: boolean;
  onPick?: (option: DeploymentOption) => void;
}

const workersOf = (option: DeploymentOption) => workersText(option.plan?.pools ?? []);
const tpotOf = (option: DeploymentOption) => option.result?.tpotMeanSeconds ?? 0;
const costOf = (option: DeploymentOption) => option.result?.costPerMillionTokens ?? 0;

export function DeploymentsView({
  ranking: {cheapest, paretoFront, simulatedCount, warnings},
  subject,
  priced,
  onPick,
}: DeploymentsProps) {
  const winner = cheapest.at(0);
  const all = [...paretoFront, ...cheapest];
  const model = subject || all.at(0)?.plan?.model || "the model";
  const placed = (options: DeploymentOption[]) => options.map((each) => [tpotOf(each), costOf(each)]);
  const table = (options: DeploymentOption[]) => (
    <Table<DeploymentOption>
      rows={options}
      onPick={onPick}
      marked={(each) => each === winner}
      columns={[
        {title: "Workers", value: workersOf, prose: true},
        {title: "Devices", value: (each) => each.plan?.deviceCount, format: count},
        ...resultColumns((each: DeploymentOption) => each.result, priced),
      ]}
    />
  );
  return (
    <Cards>
      <Answer
        sentence={
          winner
            ? `The cheapest way to serve ${model} within the limits is ${workersOf(winner)}, with ${counted(winner.plan?.deviceCount ?? 0, "device")} in all.`
            : `No deployment of ${model} that was tried keeps the limits.`
        }
        figures={
          winner?.result
            ? [
                {name: costTitle(priced), value: number(costOf(winner))},
                priced && {name: "Cost of an hour", value: number(winner.pricePerHour)},
                {name: "TTFT", value: seconds(winner.result.ttftMeanSeconds ?? 0)},
                {name: "TPOT", value: seconds(tpotOf(winner))},
                {name: "Requests a second", value: number(winner.result.requestsPerSecond)},
              ]
            : []
        }
        warnings={warnings}
      >
        <Settings about="Its settings" settings={winner?.settings ?? []} />
      </Answer>
      {winner && (
        <Card id="cheapest" title="The cheapest that keep the limits" menu="Cheapest">
          {table(cheapest)}
        </Card>
      )}
      <Card
        id="front"
        title="Pareto front of TPOT and cost"
        about={`From ${counted(simulatedCount, "simulation")}. No other point beats one of these in both.`}
        menu="Front"
      >
        <Chart
          label="Cost against TPOT"
          height={320}
          option={{
            legend: LEGEND,
            xAxis: fittedAxis(all.map(tpotOf), seconds, "TPOT"),
            yAxis: fittedAxis(all.map(costOf), number, costTitle(priced)),
            series: [
              line("Front", WORK, placed(paretoFront)),
              {...dots("Cheapest within the limits", BAD, placed(cheapest), 12, 1), z: 5},
            ],
          }}
          explain={({seriesIndex, dataIndex}) => {
            const each = (seriesIndex ? cheapest : paretoFront)[dataIndex];
            return [workersOf(each), `TPOT ${seconds(tpotOf(each))}`, `${costTitle(priced)}: ${number(costOf(each))}`];
          }}
        />
        {table(paretoFront)}
      </Card>
      {winner?.plan && <WorkersCard pools={winner.plan.pools} defaults={[]} />}
    </Cards>
  );
}
