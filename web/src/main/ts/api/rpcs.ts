// The RPCs that the app calls, with their types.
import type {Json} from "@orrery/pages";
import type * as gpus from "@proto/orrery/gpu/v1/gpu_pb";
import type * as graphs from "@proto/orrery/graph/v1/graph_pb";
import type * as runs from "@proto/orrery/graph/v1/training_pb";
import type * as network from "@proto/orrery/simulator/v1/network_pb";
import type * as served from "@proto/orrery/simulator/v1/serving_pb";
import type * as settings from "@proto/orrery/simulator/v1/settings_pb";
import type * as sim from "@proto/orrery/simulator/v1/simulator_pb";
import type * as study from "@proto/orrery/simulator/v1/study_pb";
import type * as traces from "@proto/orrery/tracing/v1/tracing_pb";
import type * as types from "@proto/orrery/type/v1/type_pb";
import {call, download, upload} from "./door";

export type SettingGroup = Json<typeof settings.SettingGroupSchema>;
export type SettingKey = Json<typeof settings.SettingKeySchema>;
export type NetworkMap = Json<typeof network.NetworkMapSchema>;
export type Calibration = Json<typeof sim.CalibrateMachineResponseSchema>;
export type Workload = Json<typeof graphs.WorkloadSchema>;
export type Trace = Json<typeof traces.TraceSchema>;
export type FileChunk = types.FileChunkJson;

export interface Operation<Result = unknown> {
  name: string;
  done: boolean;
  metadata: Json<typeof types.ProgressSchema>;
  response?: Result;
  error?: {code: number; message: string; details: {metadata?: Record<string, string>}[]};
}

const SIMULATOR = "orrery.simulator.v1.SimulatorService/";
export const simulator = {
  simulate: call<sim.SimulateRequestJson, Json<typeof sim.SimulateResponseSchema>>(`${SIMULATOR}Simulate`),
  resolveNames: call<sim.ResolveNamesRequestJson, Json<typeof sim.ResolveNamesResponseSchema>>(
    `${SIMULATOR}ResolveNames`,
  ),
  listSettings: call<settings.ListSettingsRequestJson, Json<typeof settings.ListSettingsResponseSchema>>(
    `${SIMULATOR}ListSettings`,
  ),
  listMachines: call<object, Json<typeof sim.ListMachinesResponseSchema>>(`${SIMULATOR}ListMachines`),
  describeMachine: call<sim.DescribeMachineRequestJson, Json<typeof sim.DescribeMachineResponseSchema>>(
    `${SIMULATOR}DescribeMachine`,
  ),
  calibrateMachine: call<sim.CalibrateMachineRequestJson, Operation>(`${SIMULATOR}CalibrateMachine`),
};

const SERVING = "orrery.simulator.v1.ServingService/";
export const serving = {
  predict: call<served.PredictServingRequestJson, Json<typeof served.PredictServingResponseSchema>>(
    `${SERVING}PredictServing`,
  ),
  start: upload<served.StartServingPredictionRequestJson, Operation>(`${SERVING}StartServingPrediction`),
  search: upload<served.SearchDeploymentsRequestJson, Operation>(`${SERVING}SearchDeployments`),
};

const STUDIES = "orrery.simulator.v1.StudyService/";
export const studies = {
  start: call<study.StartStudyRequestJson, Operation>(`${STUDIES}StartStudy`),
  resume: call<study.ResumeStudyRequestJson, Operation>(`${STUDIES}ResumeStudy`),
  get: call<study.GetStudyRequestJson, Json<typeof study.GetStudyResponseSchema>>(`${STUDIES}GetStudy`),
  list: call<study.ListStudiesRequestJson, Json<typeof study.ListStudiesResponseSchema>>(`${STUDIES}ListStudies`),
  render: download<study.RenderStudyRequestJson>(`${STUDIES}RenderStudy`),
  delete: call<study.DeleteStudyRequestJson, object>(`${STUDIES}DeleteStudy`),
};

const GRAPH = "orrery.graph.v1.GraphService/";
export const graph = {
  findModel: call<runs.FindModelRequestJson, Json<typeof runs.FindModelResponseSchema>>(`${GRAPH}FindModel`),
  exportTraining: call<runs.ExportTrainingRequestJson, Json<typeof runs.ExportTrainingResponseSchema>>(
    `${GRAPH}ExportTraining`,
  ),
  upload: upload<graphs.UploadWorkloadRequestJson, Json<typeof graphs.UploadWorkloadResponseSchema>>(
    `${GRAPH}UploadWorkload`,
  ),
  list: call<graphs.ListWorkloadsRequestJson, Json<typeof graphs.ListWorkloadsResponseSchema>>(`${GRAPH}ListWorkloads`),
  download: download<graphs.DownloadWorkloadRequestJson>(`${GRAPH}DownloadWorkload`),
  delete: call<graphs.DeleteWorkloadRequestJson, object>(`${GRAPH}DeleteWorkload`),
};

const TRACING = "orrery.tracing.v1.TracingService/";
export const tracing = {
  upload: upload<traces.UploadTraceRequestJson, Json<typeof traces.UploadTraceResponseSchema>>(`${TRACING}UploadTrace`),
  list: call<traces.ListTracesRequestJson, Json<typeof traces.ListTracesResponseSchema>>(`${TRACING}ListTraces`),
  report: call<traces.GetReportRequestJson, Json<typeof traces.GetReportResponseSchema>>(`${TRACING}GetReport`),
  window: call<traces.GetWindowRequestJson, Required<Json<typeof traces.GetWindowResponseSchema>>>(
    `${TRACING}GetWindow`,
  ),
  render: download<traces.RenderReportRequestJson>(`${TRACING}RenderReport`),
  download: download<traces.DownloadTraceRequestJson>(`${TRACING}DownloadTrace`),
  delete: call<traces.DeleteTraceRequestJson, object>(`${TRACING}DeleteTrace`),
};

const GPU = "orrery.gpu.v1.GpuService/";
export const gpu = {
  runCampaign: upload<gpus.RunCampaignRequestJson, Operation>(`${GPU}RunCampaign`),
  resumeCampaign: call<gpus.ResumeCampaignRequestJson, Operation>(`${GPU}ResumeCampaign`),
  deleteCampaign: call<gpus.DeleteCampaignRequestJson, object>(`${GPU}DeleteCampaign`),
  downloadOutput: download<gpus.DownloadOutputRequestJson>(`${GPU}DownloadOutput`),
  deleteOutput: call<gpus.DeleteOutputRequestJson, object>(`${GPU}DeleteOutput`),
};

const OPERATIONS = "google.longrunning.Operations/";
export const operations = {
  get: call<{name: string}, Operation>(`${OPERATIONS}GetOperation`),
  wait: call<{name: string; timeout?: string}, Operation>(`${OPERATIONS}WaitOperation`),
  list: call<{name: string; pageToken: string}, {operations: Operation[]; nextPageToken: string}>(
    `${OPERATIONS}ListOperations`,
  ),
  cancel: call<{name: string}, object>(`${OPERATIONS}CancelOperation`),
  delete: call<{name: string}, object>(`${OPERATIONS}DeleteOperation`),
};

/** Every page of a list. */
export async function pages<Page extends {nextPageToken: string}>(get: (pageToken: string) => Promise<Page>) {
  const all = [await get("")];
  for (let [last] = all; last.nextPageToken; all.push(last)) last = await get(last.nextPageToken);
  return all;
}

/** A resource's name without its collection. */
export const idOf = (name: string) => name.replace(/.*\//, "");
