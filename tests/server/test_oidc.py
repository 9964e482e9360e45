import base64
import hashlib
import threading
import time
from http.cookies import SimpleCookie
from uuid import uuid4

import flask
import httpx2
import oidc_provider_mock
import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet, OctKey
from werkzeug.serving import make_server

from tests.support.accounts import new_email, redeem, visitor
from tests.support.served import Served, ok
from treadle.errors import InputError, Unauthenticated
from treadle.platform.accounts.oidc import Identity, Provider
from treadle.platform.accounts.settings import AccountSettings

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:authlib")  # The mock uses old parts of it.

PUBLIC = "https://treadle.example"
"""Never contacted: the tests play the proxy in front of the server."""


@pytest.fixture(scope="module")
def provider():
    app, forms = oidc_provider_mock.app(require_client_registration=True, require_nonce=True), []
    app.before_request(lambda: forms.append(flask.request.form.to_dict()))
    listener = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
    with pytest.MonkeyPatch.context() as patch, httpx2.Client(base_url=f"http://127.0.0.1:{listener.port}") as client:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        client.forms = forms
        yield client
    listener.shutdown()
    listener.server_close()


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def sso(request, provider, tmp_path_factory):
    registered = ok(provider.post("/oauth2/clients", json={"redirect_uris": [f"{PUBLIC}/sso/callback"]}))
    env = {
        "TREADLE_URL": f"{PUBLIC}/",
        "TREADLE_OIDC_ISSUER": str(provider.base_url),
        "TREADLE_OIDC_CLIENT_ID": registered["client_id"],
        "TREADLE_OIDC_CLIENT_SECRET": registered["client_secret"],
        "TREADLE_OIDC_DOMAINS": "other.example, Team.example",
    }
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with Served(tmp_path_factory.mktemp("sso"), url, env=env) as served:
        served.provider, served.admin = provider, served.user(admin=True)
        yield served
    assert "Traceback" not in served.log, served.log


class Visit:
    """A browser, from the start of a sign-on to just before it comes back."""

    def __init__(self, sso, email, *, subject=None, verified=True, **form):
        self.sso, self.client, self.cookies, subject = sso, visitor(sso), SimpleCookie(), subject or uuid4().hex
        ok(sso.provider.put(f"/users/{subject}", json={"email": email, "email_verified": verified, "name": "Ada"}))
        self.asked = httpx2.URL(self.get("/sso/start").headers["location"])
        self.back = (
            sso.provider.post(self.asked, data={"sub": subject, **form}).headers["location"].removeprefix(PUBLIC)
        )

    def get(self, path):
        cookie = "; ".join(f"{name}={each.value}" for name, each in self.cookies.items())
        response = self.client.get(self.sso.url + path, headers={"Cookie": cookie})
        for header in response.headers.get_list("set-cookie"):
            self.cookies.load(header)
        return response

    def user(self):
        response = self.get(self.back)
        assert response.status_code == 303, response.text
        return ok(self.get("/api/v1/me"))

    def refusal(self):
        response = self.get(self.back)
        assert self.get("/api/v1/me").status_code == 401
        return response.json()["detail"]


def test_a_user_signs_on_with_pkce_and_gets_a_secure_cookie(sso):
    member = sso.user()
    assert ok(sso.client().get("/login/methods")) == {"sso": True}
    visit = Visit(sso, member.email.upper())
    assert visit.user()["id"] == member.user_id
    assert visit.cookies["__Host-treadle_login"]["secure"]
    # The mock does not check PKCE itself.
    verifier = next(form["code_verifier"] for form in reversed(sso.provider.forms) if "code_verifier" in form)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    assert (visit.asked.params["code_challenge"], visit.asked.params["code_challenge_method"]) == (challenge, "S256")
    assert verifier not in str(visit.asked)


def test_a_user_is_known_by_subject_not_by_address(sso):
    member, other, subject = sso.user(), sso.user(), uuid4().hex
    Visit(sso, member.email, subject=subject).user()
    assert Visit(sso, other.email, subject=subject).user()["id"] == member.user_id
    assert "tied to another account" in Visit(sso, member.email).refusal()
    ok(sso.admin.patch(f"/users/{member.user_id}", json={"is_disabled": True}))
    assert "disabled" in Visit(sso, member.email, subject=subject).refusal()


def test_an_unverified_address_counts_for_nothing(sso):
    for email in (sso.user().email, new_email("team.example")):
        assert "no verified e-mail address" in Visit(sso, email, verified=False).refusal()


def test_a_newcomer_needs_an_invitation_or_an_allowed_domain(sso):
    for domain in ("example.org", "sub.team.example", "notteam.example"):
        assert "Ask an admin" in Visit(sso, new_email(domain)).refusal()
    joined = Visit(sso, new_email("team.example")).user()
    assert (joined["name"], joined["is_admin"], joined["has_password"]) == ("Ada", False, False)

    invitation = ok(sso.admin.post("/invitations", json={"email": new_email(), "is_admin": True}))
    assert invitation["url"].startswith(f"{PUBLIC}/invitation#")
    assert Visit(sso, invitation["email"]).user()["is_admin"]
    assert redeem(visitor(sso), invitation["url"]).status_code == 404


def test_an_answer_is_good_only_in_the_browser_that_asked(sso):
    first, second = Visit(sso, sso.user().email), Visit(sso, sso.user().email)
    own_state, second.back = second.asked.params["state"], first.back
    assert "another browser" in second.refusal()
    second.back = str(httpx2.URL(first.back).copy_set_param("state", own_state))
    assert "Single sign-on failed" in second.refusal()


def test_a_refusal_by_the_provider_is_explained(sso):
    assert "did not let you in" in Visit(sso, sso.user().email, action="deny").refusal()


def test_on_https_a_plain_http_page_is_another_origin(sso):
    for origin, status in ((PUBLIC, 404), (sso.url, 403)):
        assert (
            visitor(sso).post("/tickets/inspect", json={"token": ""}, headers={"Origin": origin}).status_code == status
        )


def test_sign_on_is_off_by_default(served):
    assert ok(served.client().get("/login/methods")) == {"sso": False}
    assert served.client().get(f"{served.url}/sso/start").status_code == 404


KEY = ECKey.generate_key(auto_kid=True)


def identify(server, claims=(), *, key=KEY, algorithm="ES256", secret="", **discovery):
    """Against a stand-in, since the mock signs only good tokens."""
    endpoints = {
        "authorization_endpoint": "/ask",
        "token_endpoint": "/token",
        "jwks_uri": "/keys",
        "userinfo_endpoint": "/who",
    }
    described = {"issuer": server.url} | {name: server.url + path for name, path in endpoints.items()} | discovery
    server.routes |= {"/.well-known/openid-configuration": described, "/keys": KeySet([KEY]).as_dict(private=False)}
    settings = AccountSettings(url=PUBLIC, oidc_issuer=server.url, oidc_client_id="us", oidc_client_secret=secret)
    provider = Provider(settings, PUBLIC)
    asked, now = httpx2.URL(provider.authorization_url("secret")).params, int(time.time())
    good = {"iss": server.url, "sub": "1", "aud": "us", "iat": now, "exp": now + 600, "nonce": asked["nonce"]}
    merged = good | {"email": "a@example.org", "email_verified": True} | dict(claims)
    present = {name: value for name, value in merged.items() if value is not None}
    token = jwt.encode({"alg": algorithm, "kid": KEY.kid}, present, key)
    server.routes["/token"] = {"id_token": token, "access_token": "access"}
    return provider.identify("secret", state=asked["state"], code="code")


@pytest.mark.parametrize(
    "fault",
    [
        {"claims": {"iss": "https://elsewhere.example"}},
        {"claims": {"aud": "them"}},
        {"claims": {"aud": ["us", "them"], "azp": "them"}},
        {"claims": {"aud": None}},
        {"claims": {"exp": 1}},
        {"claims": {"exp": None}},
        {"claims": {"nonce": "another"}},
        {"claims": {"nonce": None}},
        {"claims": {"sub": ""}},
        {"key": ECKey.generate_key()},
        {"key": OctKey.generate_key(), "algorithm": "HS256"},
        {"issuer": "https://elsewhere.example"},
    ],
)
def test_a_faulty_id_token_is_refused(server, fault):
    assert identify(server) == Identity(server.url, "1", "a@example.org", "")
    with pytest.raises(Unauthenticated):
        identify(server, **fault)


def test_user_info_fills_in_an_address_for_the_same_subject(server):
    server.routes["/who"] = {"sub": "1", "email": "b@example.org", "email_verified": True}
    bare = {"email": None, "email_verified": None}
    assert identify(server, bare).verified_email == "b@example.org"
    with pytest.raises(Unauthenticated):
        identify(server, bare | {"sub": "2"})


def test_the_client_secret_goes_where_the_provider_wants_it(server):
    identify(server, secret="hush", token_endpoint_auth_methods_supported=["client_secret_post"])
    [sent] = server.sent_to("/token")
    assert b"client_secret=hush" in sent.body
    assert "authorization" not in sent.headers


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("TREADLE_URL", "agents.example.org", "valid URL"),
        ("TREADLE_URL", "https://example.org/treadle", "only a scheme"),
        ("TREADLE_OIDC_ISSUER", "http://id.example.org", "must use https"),
        ("TREADLE_OIDC_ISSUER", "https://id.example.org", "also needs TREADLE_URL"),
    ],
)
def test_a_setting_that_cannot_work_is_named(monkeypatch, name, value, advice):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"{name}: .*{advice}"):
        AccountSettings.read()
