"""The programs around the product, on loopback: an S3 server, and the proxy with its real configuration."""

import json
import os
import ssl
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.servers import eventually
from tests.support.services import free_port, program

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"
BUCKET = "images"


def bare_environment():
    """Nothing of the developer's own installation, cloud account or proxy."""
    return {name: os.environ[name] for name in ("PATH", "LANG", "TMPDIR") if name in os.environ}


def aws_variables(port):
    """Every one is given, so that boto looks nowhere else."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test-key",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
    }


@contextmanager
def _child(words, folder):
    env = bare_environment() | {"HOME": str(folder)}
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(words, stdout=log, stderr=log, cwd=folder, env=env) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def s3_server(folder):
    """SeaweedFS with an empty bucket. Gives the variables that lead to it."""
    folder.mkdir()
    ports = set()
    while len(ports) < 8:
        ports.add(free_port())
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    options = dict(zip(names, ports, strict=True)) | {
        "ip": "127.0.0.1",
        "dir": ".",
        "s3.config": "keys.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
        "master.peers": "none",  # or it would wait for an election
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 30,
        "volume.minFreeSpace": "50MiB",
    }
    aws = aws_variables(options["s3.port"])
    key, secret = aws["AWS_ACCESS_KEY_ID"], aws["AWS_SECRET_ACCESS_KEY"]
    owner = {"name": "test", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    (folder / "keys.json").write_text(json.dumps({"identities": [owner]}))
    words = [program("weed"), "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with _child(words, folder) as process, pytest.MonkeyPatch.context() as patch:
        use_only(aws, patch)
        client = boto3.Session().client("s3", config=Config(retries={"total_max_attempts": 1}))

        def bucket_made():
            assert process.poll() is None, (folder / "log").read_text()
            with suppress(BotoCoreError, ClientError):
                return client.create_bucket(Bucket=BUCKET)

        eventually(bucket_made)
        patch.undo()
        yield aws
    for port in ports:  # no option moves these
        for left in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
            left.unlink()


def use_only(aws, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_") or name == "no_proxy"]:
        monkeypatch.delenv(name)
    for name, value in aws.items():
        monkeypatch.setenv(name, value)


@contextmanager
def proxy(folder, *, port, upstream):
    """Caddy at https://localhost:PORT, with a certificate authority that only the context given trusts."""
    folder.mkdir()
    env = {"HOME": str(folder), "PIXELPROOF_DOMAIN": f"localhost:{port}", "PIXELPROOF_UPSTREAM": upstream}
    adapt = [program("caddy"), "adapt", "--config", DEPLOY / "Caddyfile"]
    config = json.loads(subprocess.check_output(adapt, env=env))
    [server] = config["apps"]["http"]["servers"].values()
    server |= {"listen": [f"127.0.0.1:{port}"], "automatic_https": {"disable_redirects": True}}
    config["apps"]["pki"] = {"certificate_authorities": {"local": {"install_trust": False}}}
    config["storage"] = {"module": "file_system", "root": str(folder)}
    (folder / "caddy.json").write_text(json.dumps(config))
    with _child([program("caddy"), "run", "--config", "caddy.json"], folder) as process:

        def certified():
            log = (folder / "log").read_text()
            assert process.poll() is None, log
            return "certificate obtained successfully" in log

        eventually(certified)
        yield ssl.create_default_context(cafile=folder / "pki/authorities/local/root.crt")
