import type {CampaignResult} from "@orrery/pages";
import type {Refusal} from "../api/door";
import {gpu, type Operation, operations} from "../api/rpcs";

/** Deletes all that a server keeps of a campaign, by its operation's name. */
export async function removeCampaign({name}: {name: string}) {
  await gpu.deleteCampaign({operation: name});
  const output = ((await operations.get({name})) as Operation<CampaignResult>).response?.output;
  // The command line deletes an output once it has fetched it.
  if (output)
    await gpu
      .deleteOutput({name: output})
      .catch((error: Refusal) => error.code === "not_found" || Promise.reject(error));
  await operations.delete({name});
}
