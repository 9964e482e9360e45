import { useState } from "react";
import { api } from "@/api/client";
import { FormError, Loaded } from "@/ui/states";
import { CredentialSlots } from "./CredentialSlots";
import { exactJson } from "./exactJson";
import { useIdempotencyKey } from "./idempotency";
import { type Preset, PresetPicker, SavePreset, usePresets } from "./presets";
import { RunForm, type RunRequest } from "./RunForm";
import { asObject, own, same, type Values } from "./schema";

type Props = { agentId: string; version?: number; onStarted(runId: string): void };

/** Runs a saved agent: its active version, unless `version` or the chosen preset names another. */
export function AgentRunForm(props: Props) {
  const agent = api.useQuery("get", "/api/v1/agents/{agent_id}", { params: { path: { agent_id: props.agentId } } });
  return (
    <Loaded query={agent}>
      {({ id, active_version }) => <VersionRunForm key={id} {...props} version={props.version ?? active_version} />}
    </Loaded>
  );
}

/** The server lays these over the preset's own, so an input that was reset must be sent as its default. */
function changesTo({ inputs: saved }: Preset, inputs: Values, schemas: Values): Values {
  const defaults = Object.fromEntries(Object.keys(saved).map((name) => [name, asObject(own(schemas, name)).default]));
  return Object.fromEntries(
    Object.entries({ ...defaults, ...inputs }).filter(([name, value]) => !same(value, own(saved, name))),
  );
}

const inputsIn = (version: unknown) => asObject(exactJson<{ document: Values }>(version).document.inputs);

function VersionRunForm({ agentId, version: usual, onStarted }: Required<Props>) {
  const presets = usePresets(agentId);
  // Choosing a preset fills the form anew. Saving one only names what is there.
  const [choice, setChoice] = useState<{ id?: string; filling: number }>({ filling: 0 });
  const preset = presets.data?.find(({ id }) => id === choice.id);
  const version = preset?.version ?? usual;
  const path = { agent_id: agentId };
  const saved = api.useQuery(
    "get",
    "/api/v1/agents/{agent_id}/versions/{version}",
    { params: { path: { ...path, version } }, parseAs: "text" },
    { select: inputsIn, structuralSharing: false },
  );
  const start = api.useMutation("post", "/api/v1/agents/{agent_id}/runs", { meta: { showsError: true } });
  const { keyFor, succeeded } = useIdempotencyKey();
  const schemas = saved.data ?? {};

  const submit = ({ inputs, ...options }: RunRequest) => {
    const body = {
      ...options,
      version,
      preset: preset?.id,
      inputs: preset ? changesTo(preset, inputs, schemas) : inputs,
    };
    const onSuccess = ({ id }: { id: string }) => {
      succeeded();
      onStarted(id);
    };
    start.mutate({ params: { path }, headers: { "Idempotency-Key": keyFor(body) }, body }, { onSuccess });
  };
  const choose = (next?: Preset) => {
    start.reset();
    setChoice({ id: next?.id, filling: choice.filling + 1 });
  };

  return (
    <div className="grid min-w-0 grid-cols-1 gap-4">
      <FormError error={presets.error} />
      {!!presets.data?.length && (
        <PresetPicker
          presets={presets.data}
          chosen={preset}
          help={version === usual ? undefined : `This preset runs version ${version}, not ${usual}.`}
          onChoose={choose}
        />
      )}
      <Loaded query={saved}>
        {() => (
          <RunForm
            key={choice.filling}
            inputs={schemas}
            initial={preset?.inputs}
            kept={preset?.secret_inputs}
            busy={start.isPending}
            error={start.error}
            onSubmit={submit}
            actions={(read) =>
              Object.keys(schemas).length > 0 && (
                <SavePreset
                  {...{ agentId, version, read }}
                  chosen={preset}
                  onAdded={({ id }) => setChoice({ ...choice, id })}
                />
              )
            }
          >
            <CredentialSlots agentId={agentId} version={version} />
          </RunForm>
        )}
      </Loaded>
    </div>
  );
}
