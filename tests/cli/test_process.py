"""What only a real process shows: pipes, signals, encodings and a disk that fills."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

import ppl

PPL = [sys.executable, "-m", "ppl"]
MODEL = ["-e", "μ ~ Normal(0, 1); describe μ plain samples 1e4", "--seed", "1"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def test_version():
    assert subprocess.run([*PPL, "--version"], **PIPES).stdout == f"ppl {ppl.__version__}\n"


def test_terminal_that_is_not_utf8():
    done = subprocess.run(
        [*PPL, "run", *MODEL], env=os.environ | {"PYTHONIOENCODING": "ascii"}, **PIPES
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.isascii() and "+/-" in done.stdout and "####" in done.stdout


def test_closed_standard_output():
    done = subprocess.run([*PPL, "run", *MODEL], preexec_fn=lambda: os.close(1), **PIPES)
    assert (done.returncode, done.stderr) == (2, "ppl: error: standard output is closed\n")


def test_closed_pipe():
    with subprocess.Popen([*PPL, "sample", *MODEL, "-n", "1e10"], **PIPES) as process:
        assert process.stdout.readline() == "μ\n"
        process.stdout.close()
        message = process.stderr.read()
    assert process.returncode == 2
    assert message == "ppl: error: the output was closed before all of it was written\n"


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", None])
def test_no_room_to_write(tmp_path, name):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    old = tmp_path / (name or "printed")
    old.write_text("old")
    words = ["sample", "-n", "1e5", "-o", old] if name else ["run"]
    with old.open("a") as stdout:
        command = [sys.executable, "-B", *PPL[1:], *words, *MODEL]
        done = subprocess.run(command, preexec_fn=limit, **PIPES | {"stdout": stdout})
    assert done.returncode == 2
    assert done.stderr == f"ppl: error: {old if name else 'standard output'}: File too large\n"
    assert os.listdir(tmp_path) == [old.name] and (name is None or old.read_text() == "old")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_sample_leaves_no_file(tmp_path, number):
    command = [*PPL, "sample", *MODEL, "-n", "1e9", "-o", tmp_path / "out.csv"]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **PIPES
    ) as process:
        while process.poll() is None and not any(f.stat().st_size for f in tmp_path.iterdir()):
            time.sleep(0.01)
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert (process.returncode, os.listdir(tmp_path)) == (128 + number, [])


def test_closed_pipe_that_takes_errors_too():
    pipes = PIPES | {"stderr": subprocess.STDOUT}
    with subprocess.Popen([*PPL, "sample", *MODEL, "-n", "1e10"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
    assert process.returncode == 2
