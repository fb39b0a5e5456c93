// The API's messages, as protobuf's JSON with zero values printed: only messages and optional fields may be absent.
import type {GenMessage} from "@bufbuild/protobuf/codegenv2";
import type * as campaign from "@proto/orrery/gpu/v1/campaign_pb";
import type * as training from "@proto/orrery/graph/v1/training_pb";
import type * as run from "@proto/orrery/simulator/v1/run_pb";
import type * as serving from "@proto/orrery/simulator/v1/serving_pb";
import type * as simulator from "@proto/orrery/simulator/v1/simulator_pb";
import type * as study from "@proto/orrery/simulator/v1/study_pb";
import type * as event from "@proto/orrery/tracing/v1/event_pb";
import type * as profile from "@proto/orrery/tracing/v1/profile_pb";
import type * as view from "@proto/orrery/tracing/v1/view_pb";

type Always<M> = {[K in keyof M]-?: undefined extends M[K] ? never : K}[keyof M];
type Field<M, K> = K extends keyof M ? NonNullable<M[K]> : unknown;

/** The JSON type has every field optional, so the message type `M` says which are always there. */
type Printed<M, J> = number extends J
  ? number
  : [J] extends [string | boolean]
    ? J
    : J extends (infer Item)[]
      ? Printed<Field<M, number>, Item>[]
      : string extends keyof J
        ? Record<string, Printed<Field<M, string>, J[keyof J]>>
        : {[K in keyof J & Always<M>]-?: Printed<Field<M, K>, NonNullable<J[K]>>} & {
            [K in Exclude<keyof J, Always<M>>]?: Printed<Field<M, K>, NonNullable<J[K]>>;
          };

/** A response, as in `Json<typeof simulator.PredictionSchema>`. An int64 is a string. */
export type Json<Schema> = Schema extends GenMessage<infer M, {jsonType: infer J}> ? Printed<M, J> : never;

export type Prediction = Json<typeof simulator.PredictionSchema>;
export type Breakdown = Json<typeof simulator.BreakdownSchema>;
export type Machine = Json<typeof simulator.MachineSchema>;
export type MachineComparison = Json<typeof simulator.ComparisonSchema>;
export type CollectiveTimes = Json<typeof simulator.TimeCollectiveResponseSchema>;
export type TrainingLayout = Json<typeof training.TrainingLayoutSchema>;
export type TrainingPlan = Json<typeof training.TrainingPlanSchema>;
export type WholeRun = Json<typeof run.WholeRunSchema>;

export type ServingPrediction = Json<typeof serving.ServingPredictionSchema>;
export type ServingPool = Json<typeof serving.ServingPoolSchema>;
export type ServingResult = Json<typeof serving.ServingResultSchema>;
export type DeploymentOption = Json<typeof serving.DeploymentOptionSchema>;
export type DeploymentRanking = Json<typeof serving.DeploymentRankingSchema>;

export type Study = Json<typeof study.StudySchema>;
export type StudyReport = Json<typeof study.StudyReportSchema>;
export type Evaluation = Json<typeof study.EvaluationSchema>;
export type Sizing = Json<typeof study.SizingSchema>;

export type CampaignReport = Json<typeof campaign.CampaignReportSchema>;
export type CampaignResult = Json<typeof campaign.CampaignResultSchema>;
export type Estimate = Json<typeof campaign.EstimateSchema>;
export type HitMap = Json<typeof campaign.HitMapSchema>;
export type Vulnerability = Json<typeof campaign.VulnerabilitySchema>;

export type Report = Json<typeof view.ReportSchema>;
export type ReportData = Json<typeof view.ReportDataSchema>;
export type Comparison = Json<typeof view.ComparisonSchema>;
export type Clustering = Json<typeof view.ClusteringSchema>;
export type TimelineWindow = Json<typeof view.WindowSchema>;
export type TimelineRow = Json<typeof view.TimelineRowSchema>;
export type Profile = Json<typeof profile.ProfileSchema>;
export type Cause = Json<typeof profile.CauseSchema>;
export type Metric = Json<typeof profile.MetricSchema>;
export type PeTotals = Json<typeof profile.PeTotalsSchema>;
export type Utilisation = Json<typeof profile.UtilisationSchema>;
export type Findings = Json<typeof event.FindingsSchema>;
export type PathStep = Json<typeof event.PathStepSchema>;
export type Pipeline = Json<typeof event.PipelineSchema>;
