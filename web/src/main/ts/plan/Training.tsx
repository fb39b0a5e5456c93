import {Cards, PredictionView} from "@orrery/pages";
import type {Address} from "../address";
import {useAnswer} from "../api/hooks";
import {idOf} from "../api/rpcs";
import {Field} from "../form/Field";
import {Fields, Form} from "../form/Form";
import {MachineCards} from "../machine/MachineCards";

import {Split} from "../parts/Layouts";
import {Outcome} from "../parts/Outcome";
import {listWorkloads} from "../stored/Workloads";
import {BestLayout} from "./BestLayout";
import {CommandCard, LaunchCard} from "./Launch";
import {Pinned} from "./Pinned";
import {MEASURES, misfit, predict, predictCommand, subjectOf} from "./predict";
import {freshName, questionIn, SETTLE_MILLIS, wordOf} from "./question";
import {MachineField, ModelField, SettingGroups} from "./SettingsForm";
import {Tabs, tabIn} from "./Tabs";

function WorkloadField() {
  const stored = useAnswer("workloads", listWorkloads);
  return <Field name="workload" label="Stored workload" choices={stored.value?.map(({name}) => idOf(name))} wide />;
}

/** Plans a model's training or, on the screen of that name, predicts a stored workload. */
export function Training({address}: {address: Address}) {
  const trains = address.screen === "training";
  const question = questionIn(address);
  const tab = tabIn(address);
  const options = {mapNetworks: tab === "machine"};
  const answer = useAnswer([String(question), options], (signal) => predict(question, signal, {options}), {
    settle: SETTLE_MILLIS,
  });
  const {value, error} = answer;
  const plan = value?.training?.plan;
  async function record() {
    const title = `${subjectOf(question)} on ${wordOf(question.get("machine"))}`;
    const {trace} = await predict(question, undefined, {trace: {name: freshName(subjectOf(question)), title}});
    return trace;
  }
  const form = (
    <Form address={address} label="Settings" error={error} required={["tokens"]}>
      <Fields>
        {trains ? <ModelField /> : <WorkloadField />}
        <MachineField />
        <Field name="nodes" label="Nodes" placeholder={String(value?.machine?.nodeCount ?? "")} />
        {trains && (
          <>
            <Field
              name="tokens"
              label="Tokens to train on"
              about="With this, the whole run is predicted too"
              placeholder="e.g. 15T"
            />
            <Field name="price" label="Price, GPU-hour" placeholder="e.g. 2.50" />
            <Field name="deadline" label="Deadline" placeholder="e.g. 30d" />
          </>
        )}
      </Fields>
      <SettingGroups
        kind={trains ? "training" : undefined}
        chosen={plan && [...plan.defaults, ...(plan.layout?.settings ?? [])]}
      />
    </Form>
  );
  return (
    <Split side={form}>
      <Tabs
        address={address}
        answered={Boolean(value)}
        tabs={{
          result: "Result",
          machine: "Machine",
          ...(trains ? {best: "Find the best", launch: "Launch"} : {launch: "Command"}),
        }}
        record={record}
      />
      {tab === "pinned" ? (
        <Pinned address={address} current={answer} ask={predict} measures={MEASURES} flaw={misfit} />
      ) : tab === "best" ? (
        <BestLayout address={address} nodes={value?.machine?.nodeCount} />
      ) : (
        <Outcome answer={answer} doing="Simulating">
          {(prediction) =>
            tab === "machine" && prediction.machine ? (
              <MachineCards machine={prediction.machine} networks={prediction.networks} links={prediction.links} />
            ) : tab === "launch" ? (
              <Cards>
                <CommandCard command={predictCommand(question)} />
                {trains && <LaunchCard address={address} prediction={value} />}
              </Cards>
            ) : (
              <PredictionView prediction={prediction} subject={value && !trains ? subjectOf(question) : undefined} />
            )
          }
        </Outcome>
      )}
    </Split>
  );
}
