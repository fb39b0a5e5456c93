import {Card, Warnings} from "@orrery/pages";
import type {Address} from "../address";
import {useAnswer} from "../api/hooks";
import {simulator} from "../api/rpcs";
import {Field} from "../form/Field";
import {Fields, Form, wholeIn} from "../form/Form";
import {Copyable} from "../parts/Copyable";
import {Split} from "../parts/Layouts";
import {Link} from "../parts/Link";
import {Outcome} from "../parts/Outcome";
import {machineOf, questionIn, SETTLE_MILLIS, settingsOf} from "../plan/question";
import {MachineField, SettingGroups} from "../plan/SettingsForm";
import {MachineCards} from "./MachineCards";

export function Machines({address}: {address: Address}) {
  const question = questionIn(address);
  const answer = useAnswer(
    String(question),
    (signal) => {
      const machine = machineOf(question.get("machine"), settingsOf(question), wholeIn(question, "nodes"));
      return simulator.describeMachine({machine, mapNetworks: true}, signal);
    },
    {settle: SETTLE_MILLIS},
  );
  const form = (
    <Form address={address} label="Machine" error={answer.error}>
      <Fields>
        <MachineField />
        <Field name="nodes" label="Nodes" placeholder={String(answer.value?.machine?.nodeCount ?? "")} />
      </Fields>
      <SettingGroups />
    </Form>
  );
  return (
    <Split side={form}>
      <div class="heading">
        <h1>The machine</h1>
        <Link to={question.on("training")} button>
          Plan training on it
        </Link>
        <Link to={question.on("serving").without(["nodes"])} button>
          Plan serving on it
        </Link>
      </div>
      <Outcome answer={answer} doing="Building">
        {({machine, networks, yaml, warnings}) =>
          machine && (
            <MachineCards machine={machine} networks={networks}>
              <Warnings warnings={warnings} />
              <Card id="file" title="Its file">
                <Copyable id="yaml" text={yaml} />
              </Card>
            </MachineCards>
          )
        }
      </Outcome>
    </Split>
  );
}
