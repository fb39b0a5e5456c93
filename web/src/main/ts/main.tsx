// The app's frame: the screens, the menu and the theme.
import "@orrery/pages";
import "./app.css";
import {type ComponentChildren, type FunctionComponent, render} from "preact";
import {useEffect, useErrorBoundary, useLayoutEffect, useState} from "preact/hooks";
import {type Address, lastAt, replace, useAddress} from "./address";
import {refusalOf} from "./api/door";
import {Campaigns} from "./jobs/Campaigns";
import {EXAMPLE, Studies} from "./jobs/Studies";
import {Calibrate} from "./machine/Calibrate";
import {Machines} from "./machine/Machines";
import {Link} from "./parts/Link";
import {Failure} from "./parts/Outcome";
import {Serving} from "./plan/Serving";
import {Training} from "./plan/Training";
import {SignIn} from "./SignIn";
import {SHOWN} from "./stored/ShownTraces";
import {Traces} from "./stored/Traces";
import {Workloads} from "./stored/Workloads";

interface Screen {
  title: string;
  View: FunctionComponent<{address: Address}>;
  /** Keys that it cannot do without, with the values that it starts with. */
  usual?: Record<string, string>;
  /** The screen in the menu that it is reached from, if it is not there itself. */
  under?: string;
}

const PLAN = {model: "llama3-70b", machine: "dgx-h100"};

const SCREENS = new Map<string, Screen>([
  ["training", {title: "Training", View: Training, usual: PLAN}],
  ["serving", {title: "Serving", View: Serving, usual: PLAN}],
  ["machines", {title: "Machines", View: Machines, usual: {machine: PLAN.machine}}],
  ["calibrate", {title: "Calibrate", View: Calibrate}],
  ["workloads", {title: "Workloads", View: Workloads}],
  ["workload", {title: "A workload", View: Training, usual: {machine: PLAN.machine}, under: "workloads"}],
  ["traces", {title: "Traces", View: Traces}],
  ["studies", {title: "Studies", View: Studies, usual: {text: EXAMPLE}}],
  ["campaigns", {title: "Campaigns", View: Campaigns}],
]);

const THEME = "orrery.theme";

function Theme() {
  const [theme, setTheme] = useState(localStorage.getItem(THEME) ?? "");
  useLayoutEffect(() => {
    localStorage.setItem(THEME, theme);
    if (theme) document.documentElement.dataset.theme = theme;
    else delete document.documentElement.dataset.theme;
  }, [theme]);
  return (
    <select id="theme" aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
      <option value="">System</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

/** A screen that cannot be drawn says so, and leaves the menu and the address as they are. */
function Guard({address, children}: {address: Address; children: ComponentChildren}) {
  const [failure, reset] = useErrorBoundary((cause) => console.error(cause));
  useEffect(() => failure && reset(), [String(address)]);
  return failure ? <Failure error={refusalOf(`A fault in the app: ${failure}. Please report it.`)} /> : children;
}

function App() {
  const given = useAddress();
  const name = SCREENS.has(given.screen) ? given.screen : "training";
  const {title, View, usual = {}, under = name} = SCREENS.get(name) as Screen;
  const missing = Object.entries(usual).filter(([key]) => !given.keys().includes(key));
  const address = given.on(name).with(Object.fromEntries(missing));
  const [session, setSession] = useState(0);
  useLayoutEffect(() => {
    document.title = `${address.all("show").join(", ") || title} · Orrery`;
    if (String(address) !== String(given)) replace(address);
  });
  return (
    <>
      <button type="button" class="skip" onClick={() => document.getElementById("result")?.focus()}>
        Skip to the result
      </button>
      <header>
        <img src="icon.svg" alt="" width="24" height="24" />
        <b>Orrery</b>
        <nav aria-label="Screens">
          {[...SCREENS]
            .filter(([, screen]) => !screen.under)
            .map(([each, screen]) => (
              <Link to={listOf(lastAt(each))} current={each === under}>
                {screen.title}
              </Link>
            ))}
        </nav>
        <SignIn onChange={() => setSession(session + 1)} />
        <Theme />
      </header>
      <main key={`${name} ${session}`}>
        <Guard address={address}>
          <View address={address} />
        </Guard>
      </main>
    </>
  );
}

/** The menu leads to a screen's form as it was left, and not to the one stored thing that was open there. */
const listOf = (address: Address) => address.without(["started", ...SHOWN]);

// A file that misses its target would take the page's place.
for (const type of ["dragover", "drop"]) {
  addEventListener(
    type,
    (event) => (event as DragEvent).dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
}
render(<App />, document.body);
