import {type CampaignResult, CampaignView, count} from "@orrery/pages";
import {type Address, go} from "../address";
import {failureOf, useAnswer, useOperation, wasCancelled, wasWrong} from "../api/hooks";
import {gpu, type Operation, operations, pages} from "../api/rpcs";
import {Act, Delete, Download} from "../parts/Buttons";
import {Detail, Split} from "../parts/Layouts";
import {Failure, Outcome} from "../parts/Outcome";
import {Progress} from "../parts/Progress";
import {StoredList} from "../parts/StoredList";
import {CampaignForm} from "./CampaignForm";
import {removeCampaign} from "./removeCampaign";

/** A campaign is an operation of gpu-service, and lasts as long as the server keeps those. */
const OPERATIONS = "gpu/operations/";

const stateOf = (operation: Operation) =>
  !operation.done ? "running" : wasCancelled(operation) ? "stopped" : operation.error ? "failed" : "finished";

const listCampaigns = async (signal: AbortSignal) =>
  (await pages((pageToken) => operations.list({name: "gpu", pageToken}, signal)))
    .flatMap((page) => page.operations)
    .filter((operation) => operation.metadata.title === "fault campaign");

function CampaignList({address}: {address: Address}) {
  const answer = useAnswer("campaigns", listCampaigns, {again: (all) => all.some((each) => !each.done) && 1000});
  return (
    <Split side={<CampaignForm address={address} />}>
      <StoredList
        address={address}
        title="Fault campaigns"
        noun="campaign"
        answer={answer}
        open={(show) => address.with({show})}
        remove={removeCampaign}
        columns={[
          {title: "State", value: stateOf},
          {
            title: "Progress",
            prose: true,
            value: (each) =>
              stateOf(each) === "finished" || !Number(each.metadata.totalCount)
                ? failureOf(each)?.message
                : `${each.metadata.stage}: ${count(each.metadata.doneCount)} of ${count(each.metadata.totalCount)}`,
          },
        ]}
      >
        None yet. A campaign injects faults into a GPU's tensor cores, and counts how many change the result.
      </StoredList>
    </Split>
  );
}

function ShownCampaign({address}: {address: Address}) {
  const id = address.get("show");
  const name = OPERATIONS + id;
  const back = address.without(["show"]);
  const answer = useOperation<CampaignResult>(name);
  const output = answer.value?.response?.output;
  const tools = (
    <>
      {output && (
        <Download id="report" name={id} get={() => gpu.downloadOutput({name: output})}>
          Save its files
        </Download>
      )}
      <Delete what={id} work={() => removeCampaign({name}).then(() => go(back))} disabled={!answer.value?.done} />
    </>
  );
  return (
    <Detail back={back} backTo="Campaigns" title={id} tools={tools}>
      <Outcome answer={{...answer, earlier: undefined}} doing="Loading">
        {(operation) => (
          <div class="stack" id="campaign" data-state={stateOf(operation)}>
            {!operation.done && <Progress operation={operation} />}
            {wasWrong(operation) && <Failure error={failureOf(operation)} />}
            {operation.error && !wasWrong(operation) && (
              <div class="progress">
                <span>This campaign stopped before its end, and keeps what it had done.</span>
                <Act id="resume" work={() => gpu.resumeCampaign({operation: name}).then(answer.refresh)} primary>
                  Resume
                </Act>
                <Failure error={failureOf(operation)} />
              </div>
            )}
            {operation.response && <CampaignView result={operation.response} />}
          </div>
        )}
      </Outcome>
    </Detail>
  );
}

export const Campaigns = ({address}: {address: Address}) =>
  address.get("show") ? <ShownCampaign address={address} /> : <CampaignList address={address} />;
