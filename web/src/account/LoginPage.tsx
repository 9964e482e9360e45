import { useLocation, useNavigate } from "react-router";
import { api, queries } from "@/api/client";
import { Button } from "@/ui/Button";
import { Field, Form, Input } from "@/ui/fields";
import { FormError } from "@/ui/states";
import { Doorway, SingleSignOn } from "./Doorway";

export default function LoginPage() {
  const navigate = useNavigate();
  const wanted: string = useLocation().state ?? "/";
  const logIn = api.useMutation("post", "/api/v1/login", {
    meta: { showsError: true },
    onSuccess: () => {
      queries.clear();
      void navigate(wanted, { replace: true });
    },
  });
  return (
    <Doorway title="Log in to Treadle">
      <Form onSubmit={({ email = "", password = "" }) => logIn.mutate({ body: { email, password } })}>
        <Field label="E-mail address">
          <Input name="email" type="email" autoComplete="username" required autoFocus />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
        <FormError error={logIn.error} />
        <Button type="submit" look="primary" busy={logIn.isPending}>
          Log in
        </Button>
      </Form>
      <SingleSignOn />
      <p className="text-muted text-xs">
        No account, or a lost password? An admin can give you a link. On a new server, open the link that it printed
        when it started.
      </p>
    </Doorway>
  );
}
