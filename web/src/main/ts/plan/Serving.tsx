import {Card, Cards, capital, ServingView} from "@orrery/pages";
import type {Address} from "../address";
import {useAnswer} from "../api/hooks";

import {Field} from "../form/Field";
import {DropField} from "../form/FileFields";
import {Fields, Form, Group} from "../form/Form";

import {Copyable} from "../parts/Copyable";
import {Split} from "../parts/Layouts";
import {Outcome} from "../parts/Outcome";
import {CheapestDeployment} from "./CheapestDeployment";
import {infer, inferCommand, MEASURES, overloaded} from "./infer";
import {CommandCard} from "./Launch";
import {Pinned} from "./Pinned";
import {freshName, questionIn, SETTLE_MILLIS, wordOf} from "./question";
import {MachineField, ModelField, SettingGroups} from "./SettingsForm";
import {Tabs, tabIn} from "./Tabs";

export function Serving({address}: {address: Address}) {
  const question = questionIn(address);
  const tab = tabIn(address);
  const priced = Boolean(question.get("price"));
  const answer = useAnswer(String(question), (signal) => infer(question, signal), {settle: SETTLE_MILLIS});
  const {value, error} = answer;
  // The curve takes several more runs, so the answer does not wait for it.
  const drawsCurve = tab === "result" && value?.results.length === 1;
  const curve = useAnswer(drawsCurve ? String(question) : undefined, (signal) =>
    infer(question, signal, {curve: true}),
  );
  async function record() {
    const model = wordOf(question.get("model"));
    const title = `${model} served on ${wordOf(question.get("machine"))}`;
    const {trace} = await infer(question, undefined, {trace: {name: freshName(`${model}-served`), title}});
    return trace;
  }
  const form = (
    <Form address={address} label="Settings" error={error} required={["price", "prefillPrice"]}>
      <Fields>
        <ModelField />
        <MachineField />
        <Field name="price" label="Price, GPU-hour" placeholder="e.g. 2.50" />
      </Fields>
      <SettingGroups kind="serving" chosen={value?.plan?.defaults}>
        <Group title="Another machine for prefill" keys={["prefillMachine", "prefillPrice"]}>
          <MachineField name="prefillMachine" label="Its machine" placeholder="the same" />
          <Field name="prefillPrice" label="Price, GPU-hour" />
        </Group>
        <Group title="A trace of requests" keys={["requests"]}>
          <DropField
            name="requests"
            label="Requests"
            about="Azure's or BurstGPT's CSV, Mooncake's JSON lines, or a table of arrival_s, input_tokens and output_tokens."
          />
        </Group>
      </SettingGroups>
    </Form>
  );
  return (
    <Split side={form}>
      <Tabs
        address={address}
        answered={Boolean(value)}
        tabs={{result: "Result", best: "Find the best", launch: "Launch"}}
        record={value?.results.length === 1 ? record : undefined}
      />
      {tab === "pinned" ? (
        <Pinned address={address} current={answer} ask={infer} measures={MEASURES} flaw={overloaded} />
      ) : tab === "best" ? (
        <CheapestDeployment address={address} />
      ) : (
        <Outcome answer={answer} doing="Simulating">
          {(prediction) =>
            tab === "launch" ? (
              <Cards>
                {value && <CommandCard command={inferCommand(question)} />}
                {prediction.plan?.pools.map(({role, workerCount, command}) => (
                  <Card
                    id={`launch-${role}`}
                    title={role === "aggregated" ? "Launch it" : `${capital(role)} workers`}
                    about={`Start ${workerCount} of these, with the model's path for MODEL.`}
                  >
                    <Copyable id={`flags-${role}`} text={command} />
                  </Card>
                ))}
              </Cards>
            ) : (
              <ServingView prediction={curve.value ?? prediction} priced={priced} />
            )
          }
        </Outcome>
      )}
    </Split>
  );
}
