import { Page } from "@/ui/layout";
import { RunList } from "./RunList";

export default function RunsPage() {
  return (
    <Page title="Runs">
      <RunList />
    </Page>
  );
}
