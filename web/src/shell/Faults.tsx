import { CircleAlert, SearchX } from "lucide-react";
import { useRouteError } from "react-router";
import { messageOf } from "@/api/client";
import { Button, ButtonLink } from "@/ui/Button";
import { Page } from "@/ui/layout";
import { Empty } from "@/ui/states";

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty
        icon={SearchX}
        title="There is no page at this address"
        action={<ButtonLink to="/agents">Open the library</ButtonLink>}
      />
    </Page>
  );
}

export const Crashed = () => <Broken reason={messageOf(useRouteError())} />;

export const NotLoaded = () => <Broken reason="The server could not be reached, or has been upgraded." />;

function Broken({ reason }: { reason: string }) {
  return (
    <Page title="Something went wrong">
      <Empty
        icon={CircleAlert}
        title="This page could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {reason}
      </Empty>
    </Page>
  );
}
