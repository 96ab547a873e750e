"""The Slurm launcher, on a real cluster of one node."""

import os
import re
import socket
import subprocess

import pytest
import yaml
from waiting import free_port, wait_for

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="the cluster runs as root")

NAME = 'it\'s "$(touch broken)" `id`\nline two'
SWEEP = ["-m", "lr=0.01,0.03,0.1", "optimizer=adam,sgd", "steps=200", "name='" + NAME.replace("'", "''") + "'"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """`MaxArraySize` is 4, so six points take two arrays."""
    folder, host = tmp_path_factory.mktemp("slurm"), socket.gethostname().split(".")[0]
    (folder / "key").write_bytes(os.urandom(128))
    (folder / "key").chmod(0o600)
    (folder / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/socket
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MaxArraySize=4
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs=1 RealMemory=500
PartitionName=main Nodes=ALL Default=YES State=UP
""")
    files = [
        f"--{option}={folder}/{name}"
        for option, name in [("key-file", "key"), ("socket", "socket"), ("pid-file", "pid"), ("seed-file", "seed")]
    ]
    daemons = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        patch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
        try:
            daemons.append(subprocess.Popen(["munged", "--foreground", "--force", *files]))
            wait_for((folder / "socket").exists, seconds=30)
            daemons += [subprocess.Popen(["slurmctld", "-D"]), subprocess.Popen(["slurmd", "-D", "-N", host])]
            wait_for(lambda: slurm("sinfo", "--noheader", "--format=%t") == "idle", seconds=90)
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def results(folder):
    """The first line of a log names its folder."""
    files = [[(folder / str(point) / name).read_text() for name in ["config.yaml", "output.log", "state.json"]] for point in range(6)]
    return [(config, output.split("\n", 1)[1], status) for config, output, status in files]


def test_six_points_give_what_the_local_launcher_gives(cluster, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    local, queued = tmp_path / "local", tmp_path / "on $(slurm)'s queue"
    run("train", *SWEEP, "--jobs", "2", "--sweep-dir", local)
    resources = ["--slurm.partition=main", "--slurm.time=5m", "--slurm.memory=100M", "--slurm.throttle=2"]
    submitted = run("train", *SWEEP, "--launcher", "slurm", *resources, "--sweep-dir", queued).stdout.splitlines()
    assert [line.split(" as ")[0] for line in submitted] == ["Submitted 4 points", "Submitted 2 points"]
    job = slurm("scontrol", "show", "job", submitted[1].split()[-1])
    assert all(words in job for words in ["TimeLimit=00:05:00", "MinMemoryNode=100M", "ArrayTaskThrottle=2"]), job

    wait_for(lambda: slurm("squeue", "--noheader") == "", seconds=180)
    assert results(queued) == results(local)
    assert len({output for _, output, _ in results(queued)}) == 6
    assert all(yaml.safe_load(config)["name"] == NAME and f"{NAME}: " in output for config, output, _ in results(queued))
    assert not list(tmp_path.rglob("broken"))
    assert "6 of 6 points succeeded" in run("train", "--resume-sweep", queued).stdout


def test_a_secret_reaches_a_queued_point(cluster, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("sweep_point", "-m", "n=1", "token=hunter2", "--launcher", "slurm", "--sweep-dir", "s")
    wait_for(lambda: slurm("squeue", "--noheader") == "", seconds=180)
    assert "token=Some(7)" in (tmp_path / "s/0/output.log").read_text()
    assert not [file for file in tmp_path.rglob("*.*") if "hunter2" in file.read_text()]


def test_a_refusal_is_shown_as_it_came(cluster, run, tmp_path):
    refused = run("train", *SWEEP, "--launcher", "slurm", "--slurm.partition", "nowhere", "--sweep-dir", tmp_path, check=False)
    assert refused.returncode == 2
    assert "sbatch: error: invalid partition specified: nowhere" in refused.stderr


def test_a_requeued_job_and_a_warned_point_resume_in_their_own_folders(cluster, programs, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    job = slurm("sbatch", "--parsable", "--requeue", "--wrap", f"exec {programs['training']} waits=1 tags+=[x]")
    wait_for(lambda: steps(tmp_path / "runs/run") == [0, 1], seconds=60)
    slurm("scontrol", "requeue", job)
    wait_for(lambda: slurm("squeue", "--noheader", "--format=%T") == "PENDING", seconds=60)
    # A requeued job would be held back for two minutes. Slurm refuses to start it in the second that it was killed.
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now+5")
    wait_for(lambda: slurm("squeue", "--noheader") == "", seconds=240)
    assert steps(tmp_path / "runs/run") == [0, 1, 2, 3]
    assert 'dir=runs/run rank=0 resumed=true lr=0.5 tags=["x"]' in (tmp_path / f"slurm-{job}.out").read_text()

    monkeypatch.setenv("SBATCH_PARTITION", "nowhere")
    sweep = tmp_path / "100%j"
    submit = ["-m", "lr=1,2", "waits=1", "--launcher=slurm", "--slurm.partition=main", "--sweep-dir", sweep]
    job = run("training", *submit).stdout.split()[-1]
    wait_for(lambda: steps(sweep / "0") == [0, 1], seconds=60)
    resumed = run("training", "--resume-sweep", sweep).stdout
    assert "Submitted" not in resumed and "1   running" in resumed and "2   queued" in resumed
    slurm("scancel", "--batch", "--signal=USR1", f"{job}_0")
    wait_for(lambda: "1   stopped" in run("training", "--resume-sweep", sweep, "--dry-run").stdout, seconds=60)
    assert "Submitted 1 point" in run("training", "--resume-sweep", sweep).stdout
    (tmp_path / "go").touch()
    wait_for(lambda: slurm("squeue", "--noheader") == "", seconds=180)
    assert steps(sweep / "0") == steps(sweep / "1") == [0, 1, 2, 3]
    assert (sweep / f"slurm-{job}_0.out").exists()


def steps(run):
    return [int(line.split()[0]) for file in run.glob("steps") for line in file.read_text().splitlines()]


def test_the_tasks_of_an_array_pick_the_points_that_one_job_would(cluster, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.yaml").write_text("y: 2")
    search = ["-c", "base.yaml", "-m", "x=interval(-2,2)", "--minimize", "loss", "--samples"]
    run("objective", *search, 13, "--sweep-dir", "local")
    run("objective", *search, 10, "--sweep-dir", "queued")
    (tmp_path / "base.yaml").write_text("y: 3")
    run("objective", "--resume-sweep", "queued", "--samples", 13, "--launcher", "slurm", "--slurm.throttle", 1)
    wait_for(lambda: slurm("squeue", "--noheader") == "", seconds=180)
    for point in range(13):
        assert (tmp_path / f"queued/{point}/config.yaml").read_text() == (tmp_path / f"local/{point}/config.yaml").read_text()
    assert "13 of 13 points succeeded" in run("objective", "--resume-sweep", "queued").stdout


def test_a_printed_script_runs_every_array(cluster, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sweep = ["-m", "lr=range(6)", "--launcher=slurm", "--slurm.throttle=2", "--print-script", "--sweep-dir", "it's"]
    subprocess.run(["sbatch"], input=run("training", *sweep).stdout, text=True, check=True)
    wait_for(lambda: slurm("squeue", "--noheader") == "", seconds=180)
    assert "6 of 6 points succeeded" in run("training", "--resume-sweep", "it's", "--dry-run").stdout


def test_resuming_beside_a_live_array_waits_for_it(cluster, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sweep = ["-m", "lr=1,2", "waits=1", "--launcher=slurm", "--slurm.throttle=1", "--sweep-dir", "s"]
    first = run("training", *sweep).stdout.split()[-1]
    wait_for(lambda: steps(tmp_path / "s/0") == [0, 1], seconds=60)
    slurm("scancel", f"{first}_1")
    second = run("training", "--resume-sweep", "s").stdout.split()[-1]
    assert re.search(rf"Dependency=afterany:{first}\D", slurm("scontrol", "show", "job", second))
    (tmp_path / "go").touch()
    wait_for(lambda: slurm("squeue", "--noheader") == "", seconds=180)
    assert steps(tmp_path / "s/1") == [0, 1, 2, 3]
