"""The upload, against software that this project did not write."""

import base64
import hashlib
import io
import json
import os
import random
import re
import secrets
import subprocess
from datetime import datetime, timedelta

import pytest
import requests

from deskcert.github.artifact import upload_artifact
from deskcert.github.job import take_job
from tests.github.runner import Step
from tests.github.standin import GitHub
from tests.support.cli import REPOSITORY

PEERS = REPOSITORY / "build/peers"
TWO_BLOCKS = random.Random(0).randbytes(9 * 2**20)

SIGN_A_BLOB_URL = """
import {BlobSASPermissions, ContainerClient, StorageSharedKeyCredential} from "@azure/storage-blob";
const [origin, key] = process.argv.slice(1);
const container = new ContainerClient(`${origin}/test/runs`, new StorageSharedKeyCredential("test", key));
await container.create();
const access = {permissions: BlobSASPermissions.parse("rcw"), expiresOn: new Date(Date.now() + 3600e3)};
console.log(await container.getBlobClient("artifact.zip").generateSasUrl(access));
"""
OFFICIAL_UPLOAD = """
import client from "@actions/artifact";
const [folder] = process.argv.slice(1);
await client.uploadArtifact("name", [`${folder}/file`], folder, {retentionDays: 5});
"""


def node(script, *arguments, env=None):
    command = ["node", "--input-type=module", "-e", script, *arguments]
    done = subprocess.run(command, cwd=PEERS, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture
def azurite_blob_url(tmp_path):
    key = base64.b64encode(secrets.token_bytes(32)).decode()
    command = [PEERS / "node_modules/.bin/azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", "0"]
    command += ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"]
    env = os.environ | {"AZURITE_ACCOUNTS": f"test:{key}"}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            listening = next(line for line in server.stdout if "listens on" in line)
            yield node(SIGN_A_BLOB_URL, re.search(r"http://\S+", listening)[0], key)
        finally:
            server.kill()


def test_the_upload_round_trips_through_azurite(azurite_blob_url, tmp_path):
    with GitHub() as github:
        github.blob_url = azurite_blob_url
        upload_artifact(take_job(Step(tmp_path, github).environment()), "name", io.BytesIO(TWO_BLOCKS), None)
    stored = requests.get(azurite_blob_url, timeout=60)
    assert stored.content == TWO_BLOCKS
    assert stored.headers["Content-Type"] == "application/zip"
    finalized = github.requests("POST", "FinalizeArtifact")[0].json
    assert finalized["hash"] == f"sha256:{hashlib.sha256(stored.content).hexdigest()}"


def shape(request):
    """A request without what differs between any two uploads. The stand-in checks size and hash."""
    named = ("authorization", "content-type", "x-ms-blob-content-type")
    headers = {name: request.headers.get(name) for name in named}
    if request.method == "POST":
        varying = ("name", "size", "hash", "expires_at")
        body = {
            key: type(value) if key in varying else value for key, value in json.loads(request.body).items()
        }
        return request.method, request.path, headers, body
    query = request.query | {"blockid": len(request.query.get("blockid", ""))}
    body = re.sub(b"<Latest>.*?</", b"<Latest></", request.body) if query["comp"] == "blocklist" else None
    return request.method, query, headers, "x-ms-version" in request.headers, body


def test_the_requests_match_those_of_githubs_client(tmp_path):
    (tmp_path / "file").write_bytes(TWO_BLOCKS)
    with GitHub() as theirs:
        node(OFFICIAL_UPLOAD, tmp_path, env=Step(tmp_path, theirs).environment())
    with GitHub() as ours:
        upload_artifact(take_job(Step(tmp_path, ours).environment()), "name", io.BytesIO(TWO_BLOCKS), 5)

    assert len(ours.ledger) == 5
    assert list(map(shape, ours.ledger)) == list(map(shape, theirs.ledger))
    expiries = [datetime.fromisoformat(side.ledger[0].json["expires_at"]) for side in (ours, theirs)]
    # GitHub's client counts days in local time, which may change its offset meanwhile.
    assert abs(expiries[0] - expiries[1]) < timedelta(hours=2)
