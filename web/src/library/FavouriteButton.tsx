import clsx from "clsx";
import { Star } from "lucide-react";
import { api, type Schemas } from "@/api/client";
import { IconButton } from "@/ui/Button";

export function FavouriteButton({ agent }: { agent: Schemas["AgentSummary"] }) {
  const add = api.useMutation("put", "/api/v1/agents/{agent_id}/favourite");
  const remove = api.useMutation("delete", "/api/v1/agents/{agent_id}/favourite");
  return (
    <IconButton
      icon={Star}
      label="Favourite"
      aria-pressed={agent.favourite}
      className={clsx(agent.favourite && "*:fill-warn *:text-warn")}
      onClick={() => (agent.favourite ? remove : add).mutate({ params: { path: { agent_id: agent.id } } })}
    />
  );
}
