// The fields that the planning screens share. The server says which keys there are.
import type {ComponentChildren} from "preact";
import {useState} from "preact/hooks";
import {useAnswer} from "../api/hooks";
import {graph, type SettingGroup, simulator} from "../api/rpcs";
import {Field, FieldError} from "../form/Field";
import {NameOrFile} from "../form/FileFields";
import {Fields, Group, useForm} from "../form/Form";
import {unpacked} from "../form/files";
import {asChanges, isSetting, machineOf, split} from "./question";

export function ModelField() {
  const {address} = useForm();
  const models = useAnswer("models", (signal) => graph.findModel({}, signal));
  return (
    <>
      <NameOrFile
        name="model"
        label="Model"
        choices={models.value?.knownModels ?? [address.get("model")]}
        about="A Hugging Face config.json, a training or serving file, or a Megatron, torchtitan or DeepSpeed file"
      />
      {unpacked(address.get("model")) && (
        <NameOrFile name="config" label="The config.json that it names, if any" about="A Hugging Face config.json" />
      )}
    </>
  );
}

export function MachineField({
  name = "machine",
  label = "Machine",
  placeholder,
}: {
  name?: string;
  label?: string;
  placeholder?: string;
}) {
  const {address} = useForm();
  const machines = useAnswer("machines", (signal) => simulator.listMachines({}, signal));
  return (
    <NameOrFile
      name={name}
      label={label}
      placeholder={placeholder}
      choices={machines.value?.machines.map((machine) => machine.name) ?? [address.get(name)]}
      about="A machine file, or one of SimGrid, ASTRA-sim, SimAI or Calculon"
    />
  );
}

/** Those of the machine's file, which are its fields' placeholders. */
function useMachineValues(): Record<string, string> {
  const {address} = useForm();
  const chip = address.get("device.chip");
  const machine = machineOf(address.get("machine"), chip ? [`device.chip=${chip}`] : []);
  const {value, earlier} = useAnswer(machine, (signal) => simulator.describeMachine({machine}, signal));
  return asChanges(value?.settings ?? earlier?.settings.map((setting) => split(setting)[0]) ?? []);
}

function machineGroups(keys: string[]): SettingGroup[] {
  const group = (title: string, prefix: RegExp) => ({
    title,
    keys: keys
      .filter((key) => prefix.test(key))
      .map((key) => ({
        key,
        title: key.replace(/^(network|collectives|device)\./, ""),
        description: "",
        choices: [],
        defaultValue: "",
      })),
  });
  return [
    group("Network", /^(network|placement)\./),
    group("Collectives", /^collectives\./),
    group("Device", /^device\.(matrix\.|(memory|memory_rate|power|sustained_clock|host\..*)$)/),
  ].filter((each) => each.keys.length);
}

function AddSetting() {
  const {edit} = useForm();
  const [text, setText] = useState("");
  const [error, setError] = useState<string>();
  function add() {
    const [key, value] = split(text).map((part) => part.trim());
    if (!key || !value || !isSetting(key)) {
      setError(key && value ? `${key} is not a setting. Use its own field.` : "Write it as KEY=VALUE.");
      return;
    }
    edit({[key]: value});
    setText("");
  }
  return (
    <>
      <div class="field wide">
        <div class="label">
          <label for="field-add">Any other setting</label>
          <button type="button" class="link" onClick={add}>
            Add
          </button>
        </div>
        <input
          id="field-add"
          value={text}
          placeholder="KEY=VALUE, as for --set"
          autocomplete="off"
          spellcheck={false}
          aria-invalid={Boolean(error)}
          aria-describedby={error && "error-add"}
          onInput={(event) => {
            setText(event.currentTarget.value);
            setError(undefined);
          }}
          onKeyDown={(event) => event.key === "Enter" && add()}
        />
      </div>
      <FieldError name="add" message={error} />
    </>
  );
}

interface GroupsProps {
  /** The keys to offer beside the machine's own. */
  kind?: "training" | "serving";
  /** What the current answer chose for keys that were left out, as `KEY=VALUE`. */
  chosen?: string[];
  /** More groups. */
  children?: ComponentChildren;
}

export function SettingGroups({kind, chosen = [], children}: GroupsProps) {
  const {address, edit} = useForm();
  const listed = useAnswer(kind, (signal) => simulator.listSettings({kind}, signal)).value?.groups ?? [];
  const machine = useMachineValues();
  const usual = {...machine, ...asChanges(chosen)};
  const groups = [...listed, ...machineGroups(Object.keys(machine))];
  const offered = new Set(groups.flatMap((group) => group.keys.map(({key}) => key)));
  const others = address.keys().filter((key) => isSetting(key) && !offered.has(key));
  return (
    <>
      <Fields>
        {others.map((key) => (
          <Field key={key} name={key} label={key} wide lasting>
            <button type="button" class="link" aria-label={`Remove ${key}`} onClick={() => edit({[key]: undefined})}>
              Remove
            </button>
          </Field>
        ))}
        <AddSetting />
      </Fields>

      {groups.map(({title, keys}, place) => (
        <Group key={title} title={title} keys={keys.map(({key}) => key)} open={place < (kind ? 2 : 1)}>
          {keys.map(({key, title: label, description, choices, defaultValue}) => (
            <Field
              key={key}
              name={key}
              label={label}
              about={description ? `${key}: ${description}` : key}
              choices={choices}
              placeholder={
                choices.length ? (usual[key] ? `auto: ${usual[key]}` : "auto") : (usual[key] ?? defaultValue)
              }
              wide={label.length > 22}
            />
          ))}
        </Group>
      ))}
      {children}
    </>
  );
}
