"""Settings for logins. docs/accounts.md describes each."""

from pydantic import Field, HttpUrl, ValidationInfo, field_validator

from treadle.platform.settings import EnvironmentSettings


class AccountSettings(EnvironmentSettings):
    url: HttpUrl | None = None
    oidc_client_id: str = ""
    oidc_client_secret: str = Field(default="", repr=False)
    oidc_domains: str = ""
    oidc_issuer: HttpUrl | None = None

    @field_validator("url")
    @classmethod
    def _has_no_path(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.path != "/" or url.query or url.fragment or url.username):
            raise ValueError("give only a scheme, a host and a port, such as https://agents.example.org")
        return url

    @field_validator("oidc_issuer")
    @classmethod
    def _is_usable(cls, issuer: HttpUrl | None, earlier: ValidationInfo) -> HttpUrl | None:
        if issuer and issuer.scheme != "https" and issuer.host not in ("localhost", "127.0.0.1", "[::1]"):
            raise ValueError("it must use https")
        if issuer and not (earlier.data.get("url") and earlier.data.get("oidc_client_id")):
            raise ValueError("single sign-on also needs TREADLE_URL and TREADLE_OIDC_CLIENT_ID")
        return issuer

    @property
    def address(self) -> str | None:
        """The public address, spelt as a browser spells an origin."""
        return str(self.url).rstrip("/") if self.url else None

    @property
    def is_https(self) -> bool:
        return self.url is not None and self.url.scheme == "https"

    @property
    def open_domains(self) -> set[str]:
        return {domain.strip().lstrip("@").lower() for domain in self.oidc_domains.split(",")} - {""}
