import {Card, type Prediction, Warnings} from "@orrery/pages";
import {type Address, change} from "../address";
import {useAnswer} from "../api/hooks";
import {graph, simulator} from "../api/rpcs";
import {Copyable} from "../parts/Copyable";
import {Outcome} from "../parts/Outcome";
import {machineOf, questionIn, sorted} from "./question";

const FRAMEWORKS = {megatron: "Megatron-LM", torchtitan: "torchtitan"};

export const CommandCard = ({command}: {command: string}) => (
  <Card id="equivalent" title="The same from the command line">
    <Copyable id="command" text={command} />
  </Card>
);

/** The prediction's whole layout is given, or the export might choose another than the one on the screen. */
async function exported(
  question: Address,
  {training, machine: size}: Prediction,
  framework: string,
  signal: AbortSignal,
) {
  const layout = training?.plan?.layout?.settings ?? [];
  const {spec, machineSettings} = await sorted(question, signal, layout);
  const machine = machineOf(question.get("machine"), machineSettings, size?.nodeCount);
  const {trainingTarget: target} = await simulator.describeMachine({machine}, signal);
  return graph.exportTraining({spec, target, framework}, signal);
}

export function LaunchCard({address, prediction}: {address: Address; prediction?: Prediction}) {
  const question = questionIn(address);
  const framework = address.get("framework") || "megatron";
  const answer = useAnswer(prediction && [String(question), framework], (signal) =>
    exported(question, prediction as Prediction, framework, signal),
  );
  return (
    <Card id="launch" title="Launch it">
      <fieldset class="tools" aria-label="Framework">
        {Object.entries(FRAMEWORKS).map(([name, title]) => (
          <label class="check">
            <input
              type="radio"
              name="framework"
              value={name}
              checked={name === framework}
              onChange={() => change({framework: name})}
            />
            {title}
          </label>
        ))}
      </fieldset>
      <Outcome answer={answer} doing="Writing">
        {({text, warnings, changedSettings}) => (
          <>
            <Warnings
              warnings={[
                ...(prediction?.training?.fits === false ? ["This run does not fit in memory."] : []),
                ...(changedSettings.length
                  ? [`The framework will run with ${changedSettings.join(", ")}, so its time may differ.`]
                  : []),
                ...warnings,
              ]}
            />
            <Copyable id="flags" text={text} />
          </>
        )}
      </Outcome>
    </Card>
  );
}
