import {Address, change, go} from "../address";
import {idOf} from "../api/rpcs";
import {Act} from "../parts/Buttons";
import {questionIn} from "./question";

interface TabsProps {
  address: Address;
  /** Their titles by their names in the address. The first is shown when that has none. */
  tabs: Record<string, string>;
  /** Whether the question has an answer, and so is worth pinning. */
  answered: boolean;
  /** Stores the run's trace and gives its name, if the answer has one run. */
  record?: () => Promise<string>;
}

export const tabIn = (address: Address) => address.get("tab") || "result";

/** The views of an answer, the last of which is always the pinned ones. */
export function Tabs({address, tabs, answered, record}: TabsProps) {
  const pins = address.all("pin");
  const question = String(questionIn(address));
  const all = Object.entries({...tabs, pinned: pins.length ? `Pinned (${pins.length})` : "Pinned"});
  return (
    <div class="tabs">
      <nav aria-label="Views">
        {all.map(([name, title]) => (
          <button
            type="button"
            id={`tab-${name}`}
            class="plain"
            aria-current={name === tabIn(address)}
            onClick={() => change({tab: name === "result" ? undefined : name})}
          >
            {title}
          </button>
        ))}
      </nav>
      <Act
        id="record"
        key={question}
        disabled={!answered || !record}
        work={async () => record && go(new Address("traces").with({show: idOf(await record())}))}
      >
        Record a timeline
      </Act>
      <button
        type="button"
        id="pin"
        disabled={!answered}
        aria-pressed={pins.includes(question)}
        onClick={() =>
          change({pin: pins.includes(question) ? pins.filter((pin) => pin !== question) : [...pins, question]})
        }
      >
        {pins.includes(question) ? "Unpin" : "Pin"}
      </button>
    </div>
  );
}
