from tests.support.served import ok


def test_a_profile_starts_plain_and_can_be_changed(api):
    assert ok(api.get("/me"))["timezone"] == "UTC"
    ok(api.patch("/me", json={"name": "Ada", "timezone": "america/new york"}))
    me = ok(api.get("/me"))
    assert (me["email"], me["name"], me["timezone"]) == (api.email, "Ada", "America/New_York")
