import sys

import distributed
import pytest

from benchmarks.loopback import Loopback


class Contacts:
    """The hosts that this process looks up, binds or connects to. Only loopback gets through."""

    def __init__(self):
        self.hosts, self.watching = set(), True

    def __call__(self, event, arguments):
        if not self.watching or not event.startswith("socket."):
            return
        if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
            host = arguments[0]
        elif event in ("socket.connect", "socket.bind", "socket.sendto"):
            host = arguments[1][0]
        else:
            return
        self.hosts.add(host)
        if host != "127.0.0.1":
            raise PermissionError(f"{event} {host}")


@pytest.fixture(scope="module", autouse=True)
def contacts():
    watcher = Contacts()
    sys.addaudithook(watcher)
    yield watcher
    watcher.watching = False
    assert watcher.hosts <= {"127.0.0.1"}


@pytest.fixture(scope="module")
def loopback(contacts):
    with Loopback() as processes:
        yield processes


@pytest.fixture(scope="module")
def connection(loopback):
    with distributed.Client(loopback.address, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(loopback, connection):
    """With two workers, whatever earlier tests ended."""
    living = [process for process in loopback.processes[1:] if process.poll() is None]
    for _ in range(2 - len(living)):
        loopback.worker()
    connection.wait_for_workers(2, timeout=120)
    return connection
