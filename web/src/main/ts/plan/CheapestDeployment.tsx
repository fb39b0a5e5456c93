import {Card, type DeploymentOption, type DeploymentRanking, DeploymentsView, Warnings} from "@orrery/pages";
import {type Address, changeOn, go} from "../address";
import {failureOf, useAction, useOperation, wasCancelled} from "../api/hooks";
import {serving} from "../api/rpcs";
import {Form} from "../form/Form";
import {Submit} from "../parts/Buttons";
import {Failure} from "../parts/Outcome";
import {Progress} from "../parts/Progress";
import {deploymentOf} from "./infer";
import {asChanges, digestOf, questionIn} from "./question";

/** The keys that a search decides. */
const decided = (address: Address) => address.keys().filter((key) => /^(parallel|prefill)\./.test(key));

/** What a search depends on, so that using one of its deployments does not outdate it. */
const searchedIn = (address: Address) => questionIn(address).without(decided(address));

async function search(question: Address) {
  const {request, files} = await deploymentOf(question);

  const {name} = await serving.search({spec: request.spec, machines: [request.machine]}, files);
  changeOn(question.screen, {search: [name, question.get("price")], searched: digestOf(question)});
}

/** Searches as an operation, whose result the server keeps. */
export function CheapestDeployment({address}: {address: Address}) {
  const question = searchedIn(address).without(["prefillMachine", "prefillPrice"]);
  const starting = useAction(String(question));
  const [name = "", price] = address.all("search");
  const {value: operation, error} = useOperation<DeploymentRanking>(name);
  const outdated = address.get("searched") !== digestOf(question);
  const use = ({settings}: DeploymentOption) =>
    go(address.without([...decided(address), "prefillMachine", "prefillPrice", "tab"]).with(asChanges(settings)));
  return (
    <>
      <Card
        id="search"
        title="Find the cheapest deployment"
        about="It tries workers of each shape on this machine, aggregated and not, and adds them until they serve the requests a second within the TTFT and TPOT limits. Set those under Load."
      >
        <Form address={address} label="Search" onSubmit={() => starting.run(() => search(question))}>
          <div class="row">
            <Submit action={starting}>Search</Submit>
            {wasCancelled(operation) && <span class="note">The search was cancelled.</span>}
          </div>
        </Form>
        <Failure error={starting.error ?? error ?? (outdated ? undefined : failureOf(operation))} />
      </Card>
      {operation && !operation.error && outdated && (
        <Warnings warnings={["The settings have changed since the search below. Search again for these."]} />
      )}
      {operation && !operation.done && <Progress operation={operation} />}
      {operation?.response && <DeploymentsView ranking={operation.response} priced={Boolean(price)} onPick={use} />}
    </>
  );
}
