import os
from uuid import uuid4

import boto3
import pytest
from moto.server import ThreadedMotoServer


@pytest.fixture(scope="session")
def s3_endpoint():
    moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    yield f"http://127.0.0.1:{moto.get_host_and_port()[1]}"
    moto.stop()


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    """Files go to a new bucket. Keys and endpoint are explicit, so that no client looks for others."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "ACCESS_KEY_ID": "dummy",
        "SECRET_ACCESS_KEY": "dummy",
        "DEFAULT_REGION": "us-east-1",
        "ENDPOINT_URL": s3_endpoint,
        "ALLOW_HTTP": "true",
        "EC2_METADATA_DISABLED": "true",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    s3 = boto3.resource("s3", endpoint_url=s3_endpoint, aws_access_key_id="dummy", aws_secret_access_key="dummy")
    made = s3.create_bucket(Bucket=uuid4().hex)
    monkeypatch.setenv("TREADLE_FILES_URL", f"s3://{made.name}/team")
    return made
