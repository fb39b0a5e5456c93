import type {Evaluation, Study} from "../api";
import {count, counted, seconds, shorten} from "../format";
import {present} from "../lists";
import {Answer} from "../parts/Answer";
import {Card, Cards} from "../parts/Card";
import {Settings} from "../parts/Settings";
import {Table} from "../parts/Table";
import {Assumptions} from "../prediction/RunCard";
import {formatOf, metricsOf, nameOf, titleOf} from "./metrics";
import {PointTable} from "./PointTable";
import {FrontCard, SearchCards} from "./SearchCards";
import {SizingCards, sizingSentence} from "./SizingCards";

interface StudyProps {
  study: Study;
  /** In the order of issue. A sample will do. */
  evaluations: Evaluation[];
  /** The command line that repeats the best point. */
  command?: string;
  onPick?: (point: Evaluation) => void;
}

const ENDINGS: Record<string, string> = {
  "": "It is running, or was interrupted.",
  target: "It reached its target.",
  budget: "Its budget is spent.",
  time: "Its time is up.",
  shortlist: "No other layout looks likely to win.",
  exhausted: "It has no points left to try.",
};

const settingsOf = (study: Study, point?: Evaluation) =>
  study.parameters.map((name) => `${name}=${point?.parameters[name]}`);

function sentenceOf(study: Study): string {
  const {best, sizing, objectives, paretoFront, rejections} = study;
  if (!best) {
    const reason = rejections[0]?.example?.reason;
    return `None of ${counted(study.evaluationCount, "point")} is feasible${study.finished ? "" : " so far"}.${reason ? ` The commonest reason: ${reason}` : ""}`;
  }
  if (sizing) return sizingSentence(study, sizing, best);
  const [{metric}] = objectives;
  const front =
    paretoFront.length > 1
      ? `, and is one of ${paretoFront.length} points on the Pareto front of ${objectives.map((each) => nameOf(each.metric, study)).join(" and ")}`
      : "";
  const where = study.parameters.length <= 4 ? ` is ${shorten(settingsOf(study, best).join(", "), 200)}. It` : "";
  return `The best point${study.finished ? "" : " so far"}${where} gives ${formatOf(metric)(best.metrics[metric])} for ${nameOf(metric, study)}${front}.`;
}

function StudyAnswer({study, command}: {study: Study; command?: string}) {
  const {best} = study;
  const progress = present([
    `${counted(study.evaluationCount, "evaluation")} by ${study.strategy} in ${seconds(study.elapsedSeconds)}.`,
    ENDINGS[study.stopReason],
    study.bestRemeasured &&
      `The best point’s figures are means of ${best?.measurementCount} fresh measurements; those in the ranking were chosen for being good, and flatter.`,
  ]);
  const figures = best
    ? metricsOf(study, [best])
        .slice(0, 8)
        .map((name) => ({
          name: titleOf(name, study),
          value: formatOf(name)(best.metrics[name]),
          remark: name in best.standardErrors && `± ${formatOf(name)(best.standardErrors[name])}`,
        }))
    : [];
  return (
    <Answer sentence={sentenceOf(study)} figures={figures} warnings={study.warnings}>
      <Settings about="The best point" settings={best ? settingsOf(study, best) : []} />
      <Settings
        about="Given for all points"
        settings={study.fixedSettings.filter((setting) => !study.parameters.includes(setting.split("=")[0]))}
      />
      {command && <h3>To repeat it</h3>}
      {command && <code class="command">{command}</code>}
      <Assumptions title="Assumptions" lines={best ? study.assumptions : []} />
      <p class="note" style={{marginTop: 10}}>
        {progress.join(" ")}
      </p>
    </Answer>
  );
}

export function StudyView({study, evaluations, command, onPick}: StudyProps) {
  const {best, sizing, paretoFront, rejections, devices} = study;
  const sized = sizing !== undefined && sizing.sizes.length > 1;
  // A larger machine is always faster, so layouts are ranked only against those of the size that was chosen.
  const rivals = new Map(
    [...evaluations, ...study.ranking, ...present([best])]
      .filter(
        (point) =>
          point.verdict === "VERDICT_FEASIBLE" && (!sized || point.parameters.nodes === best?.parameters.nodes),
      )
      .map((point) => [point.index, point]),
  );
  const points = [...rivals.values()].sort((a, b) => Number(a.index) - Number(b.index));
  const ranking = sized
    ? points.toSorted((a, b) => Number(b === best) - Number(a === best) || a.seconds - b.seconds).slice(0, 100)
    : study.ranking;
  return (
    <Cards>
      <StudyAnswer study={study} command={command} />
      {sizing && (sized || sizing.deadlineDays > 0) && <SizingCards study={study} sizing={sizing} onPick={onPick} />}
      {paretoFront.length > 0 && study.objectives.length > 1 && <FrontCard study={study} points={points} />}
      {paretoFront.length > 0 && (
        <Card id="front-points" title="Points of the front">
          <PointTable study={study} points={paretoFront} onPick={onPick} />
        </Card>
      )}
      {best && (
        <Card
          id="ranking"
          title={sized ? `Layouts on ${counted(best.parameters.nodes, "node")}` : "Ranking"}
          about="The best first."
          menu="Ranking"
        >
          <PointTable study={study} points={ranking} onPick={onPick} />
        </Card>
      )}
      <SearchCards study={study} points={points} />
      {rejections.length > 0 && (
        <Card
          id="rejections"
          title="Rejected points"
          about={`${count(study.infeasibleCount)} infeasible and ${count(study.failedCount)} failed. These are the commonest reasons.`}
          menu="Rejected"
        >
          <Table
            rows={rejections}
            columns={[
              {title: "Points", value: (each) => each.count, format: count},
              {title: "Reason", value: (each) => each.example?.reason, prose: true},
              {title: "First at", value: (each) => settingsOf(study, each.example).join(" "), prose: true},
            ]}
          />
        </Card>
      )}
      {devices.some((each) => !each.device.startsWith("local/core")) && (
        <Card id="devices" title="Who did the work">
          <Table
            rows={devices}
            columns={[
              {title: "Device", value: (each) => each.device},
              {title: "Evaluations", value: (each) => each.taskCount, format: count},
              {title: "Busy", value: (each) => each.seconds, format: seconds},
            ]}
          />
        </Card>
      )}
    </Cards>
  );
}
