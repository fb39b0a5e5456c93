// What the web app may use. It imports this as "@orrery/pages".
import "./page.css";

export type * from "./api";
export {CampaignView} from "./campaign/CampaignView";
export {Chart, type Mark} from "./charts/Chart";
export * from "./charts/options";
export {StackChart} from "./charts/StackChart";
export * from "./format";
export * from "./lists";
export {Card, Cards} from "./parts/Card";
export {Facts, type Figure, Figures} from "./parts/Figures";
export {ShareBar, Swatch} from "./parts/ShareBar";
export {type Column, Table} from "./parts/Table";
export {Warnings} from "./parts/Warnings";
export {CollectiveView} from "./prediction/CollectiveView";
export {MachinesView} from "./prediction/MachinesView";
export {PredictionView} from "./prediction/PredictionView";
export {layoutText, machineText} from "./prediction/words";
export {DeploymentsView} from "./serving/DeploymentsView";
export {ServingView} from "./serving/ServingView";
export {workersText} from "./serving/words";
export {StudyView} from "./study/StudyView";
export type {Span} from "./timeline/span";
export type {TimelineProps, TimelineState} from "./timeline/TimeCards";
export type {FetchWindow, WindowRequest} from "./timeline/useWindow";
export {TraceView} from "./trace/TraceView";
