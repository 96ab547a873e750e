"""The MLflow example, against a real server and MLflow's own client."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from waiting import free_port, wait_for

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mlflow"), free_port()
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", f"sqlite:///{folder}/mlflow.db"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    process = subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True)
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None, "the server has stopped"
        try:
            return urllib.request.urlopen(f"{url}/health", timeout=5).status == 200
        except OSError:
            return False

    try:
        wait_for(is_up, seconds=180)
        yield url
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def client(url):
    import mlflow

    return mlflow.MlflowClient(url)


def log(run, url, config, tmp_path, check=True):
    file = tmp_path / "config.json"
    file.write_text(json.dumps(config), encoding="utf-8")
    return run("mlflow", "-c", file, f"mlflow.url={url}", check=check)


def test_250_parameters_read_back_as_python_would_have_logged_them(run, server, tmp_path):
    kinds = [1, -2.5, 1e-05, 1e16, True, None, "it's", "", "naïve 中\n", [1, "a", None], [{"units": 8}], float("inf")]
    sections = {f"layer {i}": {f"p:{j}": kinds[(i + j) % len(kinds)] for j in range(10)} for i in range(18)}
    # Together these are more than one request may hold.
    sections["long"] = {f"é{j}": "😀" * 6000 for j in range(69)} | {"k" * 245: "the longest key"}
    expected = {f"{name}/{key}": str(value) for name, section in sections.items() for key, value in section.items()}
    assert len(expected) == 250

    logged = client(server).get_run(log(run, server, sections, tmp_path).stdout.strip())
    assert len(logged.data.params.pop("fingerprint")) == 64
    own = {"name": "baseline", "lr": "0.0003", "mlflow/experiment_id": "0", "mlflow/token": "None"}
    assert logged.data.params == expected | own
    assert logged.info.status == "FINISHED"
    history = client(server).get_metric_history(logged.info.run_id, "loss")
    assert sorted(it.step for it in history) == list(range(1500)) and logged.data.metrics["loss"] == pytest.approx(0.6378, abs=1e-4)


def test_a_metric_that_is_not_finite_is_sent_too(run, server, tmp_path):
    logged = client(server).get_run(log(run, server, {"lr": -1.0, "ทำ": 1}, tmp_path).stdout.strip())
    assert logged.data.metrics["loss"] > 1e308


def test_a_busy_server_is_asked_again_with_the_login(run, monkeypatch):
    statuses, logins = [429, 503], []

    class Busy(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            logins.append(self.headers["Authorization"])
            status = statuses.pop(0) if statuses else 200
            time.sleep(2 if status == 504 else 0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b'{"run": {"info": {"run_id": "7"}}}')

    with HTTPServer(("127.0.0.1", 0), Busy) as busy:
        threading.Thread(target=busy.serve_forever, daemon=True).start()
        variables = {"TRACKING_URI": f"http://127.0.0.1:{busy.server_port}", "TRACKING_USERNAME": "a", "TRACKING_PASSWORD": "b"}
        for name, value in (variables | {"HTTP_REQUEST_BACKOFF_FACTOR": "0", "HTTP_REQUEST_MAX_RETRIES": "2"}).items():
            monkeypatch.setenv(f"MLFLOW_{name}", value)
        assert run("mlflow").stdout == "7\n" and set(logins) == {"Basic YTpi"}
        statuses += [500, 500, 502]
        assert "502" in run("mlflow", check=False).stderr
        statuses += [504]
        assert "Timeout" in run("mlflow", "mlflow.timeout=100ms", check=False).stderr
        busy.shutdown()


def test_an_experiment_is_chosen_by_name_as_mlflows_client_does(run, server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "a/b & c?")
    runs = [client(server).get_run(log(run, server, {}, tmp_path).stdout.strip()) for _ in range(2)]
    own = [sys.executable, "-c", "import mlflow; print(mlflow.start_run().info.experiment_id)"]
    theirs = subprocess.run(own, env=os.environ | {"MLFLOW_TRACKING_URI": server}, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert {logged.info.experiment_id for logged in runs} == {theirs.stdout.split()[0]} != {"0"}
    monkeypatch.setenv("MLFLOW_EXPERIMENT_ID", "0")
    assert "and not 0" in log(run, server, {}, tmp_path, check=False).stderr


def test_a_dropped_connection_is_tried_again_and_a_crash_marks_the_run(run):
    bodies = []

    class Flaky(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if len(bodies) != 2:
                self.send_response(400 if len(bodies[-1].get("metrics", [])) > 1 else 200)
                self.end_headers()
                self.wfile.write(b'{"run": {"info": {"run_id": "7"}}}')

    with HTTPServer(("127.0.0.1", 0), Flaky) as flaky:
        threading.Thread(target=flaky.serve_forever, daemon=True).start()
        crashed = run("mlflow", f"mlflow.url=http://127.0.0.1:{flaky.server_port}", "mlflow.backoff=0s", check=False)
        flaky.shutdown()
    assert crashed.returncode != 0 and bodies[1] == bodies[2]
    assert [metric["step"] for metric in bodies[3]["metrics"]] == [0]
    assert bodies[-1]["status"] == "FAILED"


@pytest.mark.parametrize("key", ["a[0]", "a/", "../a", "a/./b", "k" * 251, "हिंदी", "Ⓐ"])
def test_keys_that_we_refuse_are_refused_by_mlflow(run, server, tmp_path, key):
    assert "MLflow cannot take" in log(run, server, {key: 1}, tmp_path, check=False).stderr
    mlflow = client(server)
    with pytest.raises(Exception, match="INVALID_PARAMETER_VALUE|Invalid value|exceeds"):
        mlflow.log_param(mlflow.create_run("0").info.run_id, key, 1)
