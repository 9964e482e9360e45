import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { Dialog, DialogSubmit } from "@/ui/Dialog";
import { Field, Form, Input } from "@/ui/fields";
import { Loaded } from "@/ui/states";
import { Badge } from "@/ui/tones";

type Offered = Schemas["OfferedModel"];

const PROVIDERS: Record<string, string> = {
  local: "On this server",
  openai: "OpenAI",
  anthropic: "Anthropic",
  gemini: "Google Gemini",
  groq: "Groq",
  openrouter: "OpenRouter",
  ollama: "Ollama",
  compatible: "Compatible server",
};
export const providerName = (provider: string) => PROVIDERS[provider] ?? provider;

/** The default model, as cards. Choosing one that lacks a key asks for it. */
export function ModelChoice() {
  const models = api.useQuery("get", "/api/v1/models");
  const change = api.useMutation("patch", "/api/v1/models", { onSuccess: () => models.refetch() });
  const [asking, setAsking] = useState<Offered | "other">();
  const choose = (model: Offered) =>
    model.ready || !model.takes_key ? change.mutate({ body: { chosen: model.name } }) : setAsking(model);
  return (
    <Loaded query={models}>
      {({ items, default: current }) => (
        <div className="grid gap-3">
          <fieldset aria-label="Default model" className="grid grid-cols-1 gap-3 sm:grid-cols-2 lg:grid-cols-3">
            {items.map((model) => (
              <button
                key={model.name}
                type="button"
                aria-pressed={model.name === current}
                onClick={() => choose(model)}
                className="card grid min-w-0 content-start gap-1 p-3 text-left hover:border-line-strong aria-pressed:border-accent aria-pressed:ring-1 aria-pressed:ring-accent"
              >
                <span className="flex h-5 items-center justify-between gap-2 font-medium">
                  {providerName(model.provider)}
                  {model.name === current && <Badge tone="accent">Default</Badge>}
                </span>
                <code className="truncate text-muted text-xs">{model.name.slice(model.provider.length + 1)}</code>
                <span className="text-muted text-xs">{noteOn(model)}</span>
              </button>
            ))}
          </fieldset>
          <p className="text-muted">
            Using Ollama, or another model of these providers?{" "}
            <button type="button" className="link" onClick={() => setAsking("other")}>
              Enter its name
            </button>
          </p>
          {asking === "other" && <OtherModelDialog onClose={() => setAsking(undefined)} />}
          {typeof asking === "object" && <KeyDialog model={asking} chooses onClose={() => setAsking(undefined)} />}
        </div>
      )}
    </Loaded>
  );
}

function noteOn(model: Offered): string {
  if (model.takes_key)
    return model.has_own_key ? "Uses your key." : model.ready ? "Uses the server's key." : "Needs your API key.";
  if (model.problem) return model.problem;
  return model.name.includes("SmolLM2-360M")
    ? "Free, no key. Small, for trying things out. Downloads 724 MB on first use."
    : "Needs no key from you.";
}

export function KeyDialog({ model, chooses, onClose }: { model: Offered; chooses?: boolean; onClose(): void }) {
  const change = api.useMutation("patch", "/api/v1/models", { meta: { showsError: true }, onSuccess: onClose });
  const chosen = chooses ? model.name : undefined;
  return (
    <Dialog
      title={`Your ${providerName(model.provider)} key`}
      description="It is stored encrypted, serves only your runs, and is never shown again."
      onClose={onClose}
    >
      <Form onSubmit={({ key = "" }) => change.mutate({ body: { chosen, keys: { [model.provider]: key } } })}>
        <Field label="API key">
          <Input name="key" type="password" autoComplete="off" required />
        </Field>
        <DialogSubmit of={change}>Save key</DialogSubmit>
      </Form>
    </Dialog>
  );
}

function OtherModelDialog({ onClose }: { onClose(): void }) {
  const change = api.useMutation("patch", "/api/v1/models", { meta: { showsError: true }, onSuccess: onClose });
  return (
    <Dialog title="Another default model" onClose={onClose}>
      <Form onSubmit={({ name = "" }) => change.mutate({ body: { chosen: name.trim() } })}>
        <Field label="Model" help="Write provider:name.">
          <Input name="name" placeholder="ollama:llama3.2" className="font-mono" required />
        </Field>
        <DialogSubmit of={change}>Use this model</DialogSubmit>
      </Form>
    </Dialog>
  );
}
