import type {ComponentChildren} from "preact";
import {useMemo} from "preact/hooks";
import type {Profile, Report} from "../api";
import {capital, count, counted, percent, seconds, shorten} from "../format";
import {present, sum} from "../lists";
import {Answer} from "../parts/Answer";
import {Cards} from "../parts/Card";
import {type Share, ShareBar} from "../parts/ShareBar";
import {IDLE, WARM, WORK} from "../theme";
import {TimeCards, type TimelineProps} from "../timeline/TimeCards";
import {ClusterAnswer, ClusterCards} from "./ClusterCards";
import {ComparisonAnswer, ComparisonCards} from "./ComparisonCards";
import {ListCards} from "./ListCards";
import {RooflineCard} from "./RooflineCard";
import {TimersCard} from "./TimersCard";
import {TrafficCard} from "./TrafficCard";
import {UsageCards} from "./UseCards";
import {ACCOUNT, formatOf, nounOf} from "./words";

function sharesOf({findings}: Report, {total, peCount, seconds: whole}: Profile): Share[] {
  if (findings?.breakdown.length) {
    return findings.breakdown.map(({name, seconds: value}, i, all) => ({
      name,
      value,
      colour: i === 0 ? WORK : i === all.length - 1 ? IDLE : WARM[(i - 1) % WARM.length],
    }));
  }
  if (!total) return [];
  return [
    ...ACCOUNT.map(([name, colour, time]) => ({name, colour, value: time(total) / peCount})),
    {name: "Not yet started, or ended", colour: "var(--absent)", value: whole - total.elapsedSeconds / peCount},
  ];
}

function TraceAnswer({report, profile}: {report: Report; profile: Profile}) {
  const {causes, peCount, timers, metrics, warnings} = profile;
  const noun = nounOf(profile);
  const ranks = {name: `${capital(noun)}s`, value: count(peCount)};
  if (!profile.seconds) {
    const largest = timers.find((timer) => timer.kind === "TIMER_KIND_FLAT");
    const sentence = largest?.exclusive
      ? `The trace holds no time. ${largest.name} has the most ${largest.metric}, with a mean of ${formatOf(metrics.find((each) => each.name === largest.metric))(largest.exclusive.mean)}.`
      : "Nothing in the trace takes any time.";
    return <Answer sentence={sentence} figures={[ranks]} warnings={warnings} />;
  }
  const predicted = Boolean(report.findings?.breakdown.length);
  const lost = sum(causes.map((cause) => cause.shareRatio));
  const [first] = causes;
  const facts = Object.entries(report.attributes).filter(
    ([key, value]) => value && /^(machine|hostname|command ?line|timestamp|utc time)$/i.test(key),
  );
  const sentence = present([
    `${report.part ? "This part" : "The run"} ${predicted ? "is predicted to take" : "takes"} ${seconds(profile.seconds)} on ${counted(peCount, noun)}, and ${first ? `loses ${percent(lost)} of that.` : "loses no time."}`,
    first && `The largest cause is “${first.title}”, at ${percent(first.shareRatio)}.`,
  ]).join(" ");
  return (
    <Answer
      sentence={sentence}
      figures={[
        {name: predicted ? "Predicted time" : "Elapsed time", value: seconds(profile.seconds)},
        ranks,
        {name: "Lost", value: percent(lost)},
        peCount > 1 && {name: "Load balance", value: percent(profile.balance?.balanceRatio ?? 1)},
      ]}
      warnings={warnings}
    >
      <ShareBar shares={sharesOf(report, profile)} />
      {first && <p>{first.advice}</p>}
      {report.findings?.bottleneck && <p>{report.findings.bottleneck}</p>}
      {facts.length > 0 && <p class="note">{facts.map(([, value]) => shorten(value, 120)).join(" · ")}</p>}
    </Answer>
  );
}

/** The cards above and below those that follow the time in sight. */
function cardsOf(report: Report, profile: Profile): [ComponentChildren, ComponentChildren] {
  const {comparison, clustering, findings} = report;
  const clustered = clustering && {clustering, noun: comparison ? "run" : nounOf(profile)};
  const first = report.clustersFirst ? clustered : undefined;
  const above = (
    <>
      {first ? (
        <ClusterAnswer {...first} warnings={profile.warnings} />
      ) : comparison ? (
        <ComparisonAnswer comparison={comparison} warnings={profile.warnings} />
      ) : (
        <TraceAnswer report={report} profile={profile} />
      )}
      {first && <ClusterCards {...first} />}
      {comparison && <ComparisonCards comparison={comparison} />}
      {comparison && <h2>The baseline, {report.title}</h2>}
    </>
  );
  const below = (
    <>
      {profile.seconds > 0 && <UsageCards profile={profile} />}
      <TimersCard profile={profile} />
      {findings && <RooflineCard findings={findings} />}
      <TrafficCard report={report} />
      <ListCards profile={profile} findings={findings} />
      {!first && !comparison && clustered && clustered.clustering.clusters.length > 1 && profile.peCount > 2 && (
        <ClusterCards {...clustered} />
      )}
    </>
  );
  return [above, below];
}

/** One trace's profile, several traces compared, or their clusters: whichever the report leads with. */
export function TraceView({report, ...timeline}: TimelineProps & {report: Report}) {
  const [above, below] = useMemo(() => (report.profile ? cardsOf(report, report.profile) : []), [report]);
  return (
    <Cards>
      {report.part && (
        <p id="part" class="warnings">
          <b>Only a part is shown:</b> {report.part}.
        </p>
      )}
      {above}
      <TimeCards report={report} {...timeline} />
      {below}
    </Cards>
  );
}
