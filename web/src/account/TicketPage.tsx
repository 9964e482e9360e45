import { useLocation, useNavigate } from "react-router";
import { api, http, queries } from "@/api/client";
import { Button, ButtonLink } from "@/ui/Button";
import { Field, Form, Input } from "@/ui/fields";
import { FormError, Loading } from "@/ui/states";
import { Doorway, SingleSignOn } from "./Doorway";

const WORDS = {
  setup: { title: "Welcome to Treadle", description: "Create the first admin's account.", action: "Create account" },
  invitation: { title: "Join Treadle", description: "Choose a password to accept.", action: "Create account" },
  reset: { title: "Choose a new password", description: "It ends your other logins.", action: "Set password" },
};

/** Behind the one-time links. The ticket follows `#`, so it reaches no log. */
export default function TicketPage() {
  const token = useLocation().hash.slice(1);
  const navigate = useNavigate();
  const ticket = api.useQuery("post", "/api/v1/tickets/inspect", { body: { token } }, { staleTime: Infinity });
  const redeem = api.useMutation("post", "/api/v1/tickets/redeem", {
    meta: { showsError: true },
    onSuccess: async () => {
      const isNew = ticket.data?.kind !== "reset";
      const body = { timezone: Intl.DateTimeFormat().resolvedOptions().timeZone };
      // A zone that the server does not know leaves UTC, which Settings can change.
      if (isNew) await http.PATCH("/api/v1/me", { body }).catch(() => null);
      queries.removeQueries({ predicate: (query) => query.queryKey[0] !== "post" });
      await navigate(isNew ? "/start" : "/", { replace: true });
    },
  });
  if (ticket.error) {
    return (
      <Doorway title="This link does not work">
        <FormError error={ticket.error} />
        <ButtonLink to="/login">Log in</ButtonLink>
      </Doorway>
    );
  }
  if (!ticket.data) {
    return (
      <Doorway title="Treadle">
        <Loading />
      </Doorway>
    );
  }
  const { kind, email } = ticket.data;
  return (
    <Doorway title={WORDS[kind].title} description={WORDS[kind].description}>
      <Form
        onSubmit={({ password = "", ...typed }) => redeem.mutate({ body: { token, password, email: typed.email } })}
      >
        <Field label="E-mail address">
          <Input
            name="email"
            type="email"
            autoComplete="username"
            defaultValue={email ?? ""}
            readOnly={!!email}
            required
            autoFocus={!email}
          />
        </Field>
        <Field label="Password" help="At least 12 characters.">
          <Input
            name="password"
            type="password"
            autoComplete="new-password"
            minLength={12}
            required
            autoFocus={!!email}
          />
        </Field>
        <FormError error={redeem.error} />
        <Button type="submit" look="primary" busy={redeem.isPending}>
          {WORDS[kind].action}
        </Button>
      </Form>
      {kind === "invitation" && <SingleSignOn />}
    </Doorway>
  );
}
