import { useMutation } from "@tanstack/react-query";
import { Play, Workflow } from "lucide-react";
import { useNavigate } from "react-router";
import { ModelChoice } from "@/settings/ModelChoice";
import { Button, ButtonLink } from "@/ui/Button";
import { Page, Section } from "@/ui/layout";
import { FormError } from "@/ui/states";
import { Badge } from "@/ui/tones";
import { addExample, EXAMPLES, type Example, runExample } from "./examples";

export default function StartPage() {
  return (
    <Page
      title="Get started"
      description="Two steps to your first result."
      actions={<ButtonLink to="/agents">Skip to the library</ButtonLink>}
    >
      <Section
        title="1. Choose a model"
        description="Agents that need a model use this one. You can change it in Settings."
      >
        <ModelChoice />
      </Section>
      <Section title="2. Run an example" description="It joins your library, and runs on sample data.">
        <ul aria-label="Examples" className="grid grid-cols-1 gap-3 sm:grid-cols-2 xl:grid-cols-4">
          {EXAMPLES.map((example, at) => (
            <ExampleCard key={example.name} example={example} isFirst={at === 0} />
          ))}
        </ul>
      </Section>
    </Page>
  );
}

function ExampleCard({ example, isFirst }: { example: Example; isFirst: boolean }) {
  const { name, description, usesModel, icon: Icon } = example;
  const navigate = useNavigate();
  const meta = { showsError: true };
  const run = useMutation({ meta, mutationFn: () => runExample(example), onSuccess: (id) => navigate(`/runs/${id}`) });
  const open = useMutation({
    meta,
    mutationFn: () => addExample(example),
    onSuccess: (id) => navigate(`/build/${id}`),
  });
  return (
    <li className="card flex flex-col gap-1 p-4">
      <div className="mb-2 flex items-start justify-between">
        <span className="grid size-9 place-items-center rounded-lg bg-accent-soft text-accent">
          <Icon size={18} aria-hidden />
        </span>
        {usesModel ? <Badge>Uses your model</Badge> : <Badge tone="good">No model needed</Badge>}
      </div>
      <h3 className="font-semibold">{name}</h3>
      <p className="mb-2 flex-1 text-muted">{description}</p>
      <FormError error={run.error ?? open.error} />
      <div className="mt-1 flex gap-2">
        <Button
          look={isFirst ? "primary" : "plain"}
          icon={Play}
          aria-label={`Run ${name}`}
          busy={run.isPending}
          onClick={() => run.mutate()}
        >
          Run
        </Button>
        <Button
          look="quiet"
          icon={Workflow}
          aria-label={`Look inside ${name}`}
          className="max-md:hidden"
          busy={open.isPending}
          onClick={() => open.mutate()}
        >
          Look inside
        </Button>
      </div>
    </li>
  );
}
