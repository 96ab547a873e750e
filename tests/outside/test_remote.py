"""The feature `remote`, against an S3 server and a web server on loopback.

The S3 server stands in for Cloud Storage too, whose XML API reads, writes and lists objects in the same way.
"""

import json
import os
import ssl
import subprocess
import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import pytest
import trustme
from conftest import WORKSPACE
from waiting import free_port, is_listening, wait_for

KEY, SECRET = "the-access-key", "the-secret-key"
TREE = {
    "conf/train.yaml": "defaults: [{db: a}, _self_]\nlr: 0.1\n",
    "conf/large.yaml": "_base_: ../shared/é base.json\nsteps: 9\n",
    "conf/db/a.yaml": "name: a\n",
    "conf/db/b.yaml": "name: b\n",
    "shared/é base.json": '{"steps": 1, "seed": 2}',
    "typo.yaml": "a: 1\nb: ${c}\n",
    "local.yaml": "_base_: /etc/hostname.yaml\n",
}


@pytest.fixture(scope="module")
def binaries():
    subprocess.run([WORKSPACE / ".ci/remote"], check=True)
    return WORKSPACE / "target/remote/debug"


def variables(endpoint):
    """With an endpoint and keys, no client asks the machine for its own credentials."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "STORAGE_EMULATOR_HOST": endpoint,
    }


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    process = subprocess.Popen(command, cwd=tmp_path_factory.mktemp("s3"))
    try:
        wait_for(lambda: is_listening(port), seconds=60)
        url = f"http://127.0.0.1:{port}"
        client = boto3.client("s3", "us-east-1", endpoint_url=url, aws_access_key_id=KEY, aws_secret_access_key=SECRET)
        client.create_bucket(Bucket="bucket")
        for key, text in TREE.items():
            client.put_object(Bucket="bucket", Key=key, Body=text.encode())
        yield client
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def call(binaries, tmp_path):
    def call(name, *arguments, env, fails=False):
        command = [binaries / name, *arguments]
        done = subprocess.run(command, env={"HOME": str(tmp_path)} | env, capture_output=True, text=True, check=False)
        assert (done.returncode != 0) == fails, done.stderr
        for credential in (KEY, SECRET, "the-signature"):
            assert credential not in done.stdout + done.stderr
        return done.stderr if fails else done.stdout

    return call


def show(call, env, *arguments):
    return json.loads(call("hyperconf", "show", "--format", "json", *arguments, env=env))


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_bases_groups_and_snippets_work_in_a_bucket(call, s3, scheme):
    env, root = variables(s3.meta.endpoint_url), f"{scheme}://bucket"
    assert show(call, env, f"{root}/conf/large.yaml") == {"steps": 9, "seed": 2}
    assert show(call, env, f"{root}/conf/train.yaml", "db=b") == {"db": {"name": "b"}, "lr": 0.1}
    assert "`a`" in call("hyperconf", "show", f"{root}/conf/train.yaml", "db=c", env=env, fails=True)
    typo = call("hyperconf", "show", f"{root}/typo.yaml", env=env, fails=True)
    assert f"{root}/typo.yaml:2:4" in typo and "b: ${c}" in typo
    missing = call("hyperconf", "show", f"{root}/none.yaml", env=env, fails=True)
    assert f"`{root}/none.yaml`" in missing and "does not exist" in missing
    assert "a file on the disk" in call("hyperconf", "show", f"{root}/local.yaml", env=env, fails=True)


@pytest.mark.parametrize("root", ["s3://bucket", "gs://bucket"])
@pytest.mark.parametrize("runtime", [[], ["--in-runtime"]])
def test_a_config_is_loaded_and_saved_inside_and_outside_tokio(call, s3, root, runtime):
    key = f"runs/{root[:2]}{len(runtime)}/params.json"
    call("copy_config", *runtime, f"{root}/conf/large.yaml", f"{root}/{key}", env=variables(s3.meta.endpoint_url))
    assert json.load(s3.get_object(Bucket="bucket", Key=key)["Body"]) == {"steps": 9, "seed": 2}


BUSY = {"limited": 429, "unavailable": 503}


class Faulty(BaseHTTPRequestHandler):
    """Fails in the way that the file's name says."""

    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        """A lookup of credentials starts with one."""
        self.do_GET()

    def do_GET(self):
        name = urllib.request.unquote(self.path).split("?")[0].split("/")[-1].removesuffix(".yaml")
        status = {"refused": 403, "missing": 404, "token": 404}.get(name, 200)
        self.server.requests.append(self.path)
        if name in BUSY and self.server.requests.count(self.path) < 3:
            status = BUSY[name]
        body = {
            "refused": f"<Error>{self.headers['Authorization']} {self.path}</Error>",
            "child": "_base_: unsized.yaml\nsteps: 2\n",
        }.get(name, "lr: 0.1\n").encode()
        # A bucket's client asks again for the part that it lacks.
        if name == "silent" or (name == "stalled" and "Range" in self.headers):
            self.server.ending.wait()
        self.send_response(status)
        if name == "unsized":
            self.send_header("Transfer-Encoding", "chunked")
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
        else:
            self.send_header("Content-Length", {"huge": 1 << 40, "cut": 100, "stalled": 100}.get(name, len(body)))
        self.send_header("Last-Modified", "Tue, 01 Dec 2026 00:00:00 GMT")
        self.send_header("Connection", "close")
        self.send_header("ETag", '"1"')
        self.end_headers()
        # A client that waits for the huge body times out, and so fails the test.
        if name != "huge":
            self.wfile.write(body)
        if name in ("huge", "stalled"):
            self.server.ending.wait()


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """The port of an HTTPS server, and the variables that make a client use and trust it."""
    authority, trusted = trustme.CA(), tmp_path_factory.mktemp("tls") / "ca.pem"
    authority.cert_pem.write_to_path(trusted)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Faulty)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.ending, server.requests = threading.Event(), []
    threading.Thread(target=server.serve_forever).start()
    url = f"https://127.0.0.1:{server.server_port}"
    yield url, variables(url) | {"SSL_CERT_FILE": os.fspath(trusted)}
    server.ending.set()
    server.shutdown()


def test_https_with_a_base_and_a_signature(call, faulty):
    url, env = faulty
    assert show(call, env, f"{url}/child.yaml?sig=the-signature") == {"lr": 0.1, "steps": 2}
    assert "certificate" in call("hyperconf", "show", f"{url}/child.yaml", env={}, fails=True)
    with_login = url.replace("//", f"//{KEY}:{SECRET}@")
    assert "login" in call("hyperconf", "show", f"{with_login}/child.yaml", env=env, fails=True)


@pytest.mark.parametrize("root", ["s3://bucket", "gs://bucket", "https"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("missing", "does not exist"),
        ("refused", "refused access (403 Forbidden)"),
        ("silent", "timed out"),
        ("stalled", "timed out"),
        ("cut", "cut off"),
        ("huge", "64 MiB"),
    ],
)
def test_each_failure_is_named_with_its_url_and_no_credentials(call, faulty, root, name, words):
    url, env = faulty
    file, query = (f"{url}/{name}.yaml", "?sig=the-signature") if root == "https" else (f"{root}/{name}.yaml", "")
    timeout = {"HYPERCONF_REMOTE_TIMEOUT": "200ms"} if words == "timed out" else {}
    message = call("hyperconf", "show", file + query, env=env | timeout, fails=True)
    assert words in message and file in message, message


@pytest.mark.parametrize("name", BUSY)
def test_a_busy_web_server_is_asked_again(call, faulty, name):
    url, env = faulty
    assert show(call, env, f"{url}/{name}.yaml") == {"lr": 0.1}


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_only_a_missing_object_skips_an_optional_file(call, s3, scheme):
    env, target = variables(s3.meta.endpoint_url), f"{scheme}://bucket/runs/optional.json"
    call("copy_config", "--optional", f"{scheme}://bucket/none.yaml", target, env=env)
    misspelt = call("copy_config", "--optional", f"{scheme}://bukcet/conf/large.yaml", target, env=env, fails=True)
    assert "no such bucket" in misspelt


def test_a_failed_lookup_of_credentials_is_no_missing_file(call, faulty):
    url, env = faulty
    # The machine's own credentials are asked for at the mock, which has no `token`.
    env = {"AWS_ENDPOINT_URL": url, "AWS_METADATA_ENDPOINT": url, "SSL_CERT_FILE": env["SSL_CERT_FILE"]}
    message = call("copy_config", "--optional", "s3://bucket/a.yaml", "s3://bucket/b.yaml", env=env, fails=True)
    assert "cannot read `s3://bucket/a.yaml`" in message and "lookup of credentials" in message, message


class Unlistable(BaseHTTPRequestHandler):
    """A bucket for a user who may read but not list. S3 then answers 403 for a missing key."""

    def do_GET(self):
        self.server.requests.append(self.path)
        body = TREE.get(self.path.removeprefix("/bucket/"), "").encode()
        self.send_response(200 if body else 403)
        self.send_header("Content-Length", len(body))
        self.send_header("Last-Modified", "Tue, 01 Dec 2026 00:00:00 GMT")
        self.send_header("ETag", '"1"')
        self.end_headers()
        self.wfile.write(body)


def test_a_bucket_that_cannot_be_listed_hears_of_no_value(call):
    with ThreadingHTTPServer(("127.0.0.1", 0), Unlistable) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env, file = variables(f"http://127.0.0.1:{server.server_port}"), "s3://bucket/conf/train.yaml"
        config = show(call, env, file, "db=b", "+token=x", "token=hunter2", "+seed=3")
        in_doubt = call("hyperconf", "show", file, "+note=a", env=env, fails=True)
        server.shutdown()
    assert config == {"db": {"name": "b"}, "lr": 0.1, "token": "hunter2", "seed": 3}
    assert not any("hunter2" in path or "3.yaml" in path for path in server.requests)
    assert "++note=" in in_doubt and "403" in in_doubt
