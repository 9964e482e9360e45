const WORDS = {
  setup: ["Create the first admin", "Create account"],
  invitation: ["Accept your invitation", "Create account"],
  reset: ["Choose a new password", "Set password"],
  login: ["Log in", "Log in"],
};
const element = (id) => document.getElementById(id);
const token = location.hash.slice(1);
let kind = "login";

async function call(path, body) {
  const csrf = document.cookie.match(/(?:^|; )(?:__Host-)?treadle_csrf=(\w+)/)?.[1] ?? "";
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrf };
  const response = await fetch(`/api/v1${path}`, body && { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(answer?.detail ?? `The server answered ${response.status}.`);
  return answer;
}

async function attempt(work, button) {
  element("error").textContent = "";
  if (button) button.disabled = true;
  try {
    await work();
  } catch (error) {
    element("error").textContent = error.message;
  } finally {
    if (button) button.disabled = false;
  }
}

async function showForm(email) {
  const { sso } = await call("/login/methods");
  [element("title").textContent, element("submit").textContent] = WORDS[kind];
  element("email").value = email ?? "";
  element("email").readOnly = Boolean(email);
  element("password").autocomplete = kind === "login" ? "current-password" : "new-password";
  element("hint").hidden = kind === "login";
  element("sso").hidden = !(sso && ["login", "invitation"].includes(kind));
  element("form").hidden = false;
  element(email ? "password" : "email").focus();
}

function showAccount(user) {
  history.replaceState(null, "", "/login");
  element("title").textContent = kind === "reset" ? "Your password is set" : "Welcome";
  element("who").textContent = user.email;
  element("form").hidden = true;
  element("account").hidden = false;
  element("title").focus();
}

async function makeKey() {
  const { key } = await call("/keys", { name: "Made in the browser" });
  element("key").textContent = key;
  element("example").textContent = `curl -H "Authorization: Bearer ${key}" ${location.origin}/api/v1/me`;
  element("new-key").hidden = false;
  element("make-key").hidden = true;
}

async function submit() {
  const typed = { email: element("email").value, password: element("password").value };
  const { user } = await (kind === "login" ? call("/login", typed) : call("/tickets/redeem", { token, ...typed }));
  showAccount(user);
  if (["setup", "invitation"].includes(kind)) await makeKey();
}

async function logOut() {
  await call("/logout", {});
  location.reload();
}

async function start() {
  if (location.pathname === "/login") return call("/me").then(showAccount, () => showForm());
  const ticket = await call("/tickets/inspect", { token });
  kind = ticket.kind;
  return showForm(ticket.email);
}

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(submit, element("submit"));
});
element("make-key").addEventListener("click", (event) => attempt(makeKey, event.target));
element("log-out").addEventListener("click", (event) => attempt(logOut, event.target));
// Pasting another link over this one loads nothing by itself.
addEventListener("hashchange", () => location.reload());
attempt(start);
