"""Users, their ways in, feature flags and the audit log. docs/accounts.md describes them."""
