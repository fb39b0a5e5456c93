// The script of a report that is a file. It draws the message that ReportPage.java put in the page.
import {render} from "preact";
import {
  type CampaignReport,
  CampaignView,
  CollectiveView,
  DeploymentsView,
  MachinesView,
  machineText,
  PredictionView,
  type ReportData,
  ServingView,
  type StudyReport,
  StudyView,
} from "./index";
import {Page} from "./parts/Page";
import {addressed, TracePage} from "./trace/TracePage";
import "./report.css";

function pageOf({answer, report}: ReportData) {
  const {subject = "", prediction, machines, collective, serving, deployments, priced} = answer ?? {};
  const machine = (prediction ?? collective)?.machine;
  const view =
    (prediction && <PredictionView prediction={prediction} subject={subject} report={report} {...addressed()} />) ??
    (machines && <MachinesView comparison={machines} subject={subject || undefined} report={report} />) ??
    (collective && <CollectiveView times={collective} subject={subject || undefined} />) ??
    (serving && (
      <ServingView prediction={serving} subject={subject} priced={priced} report={report} {...addressed()} />
    )) ??
    (deployments && <DeploymentsView ranking={deployments} subject={subject} priced={priced} />);
  if (!view) return report && <TracePage report={report} />;
  const title =
    serving || deployments
      ? `Serving ${subject}`
      : `${subject || "A prediction"}${machine ? ` on ${machineText(machine)}` : machines ? ` on ${machines.predictions.length} machines` : ""}`;
  return <Page title={title}>{view}</Page>;
}

const studyPage = ({study, evaluations, command}: StudyReport) =>
  study && (
    <Page title={study.title}>
      <StudyView study={study} evaluations={evaluations} command={command} />
    </Page>
  );

const campaignPage = ({result, maps}: CampaignReport) =>
  result && (
    <Page title="Fault campaign">
      <CampaignView result={result} maps={maps} />
    </Page>
  );

const PAGES = {ReportData: pageOf, StudyReport: studyPage, CampaignReport: campaignPage};

const data = document.getElementById("data");
if (data)
  render(
    PAGES[data.dataset.message as keyof typeof PAGES](JSON.parse(data.textContent)),
    document.body.appendChild(document.createElement("div")),
  );
