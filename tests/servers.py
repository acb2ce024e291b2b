"""Real servers on loopback, for tests and benchmarks. Each lives in a temporary folder."""

import itertools
import logging
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

HOST = "127.0.0.1"
USER, PASSWORD = "reader", "tr0ub4dor/h@rse#1"
_START_SECONDS = 60
_numbers = itertools.count()


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


class _DatabaseServer:
    """`USER` logs in with `PASSWORD` over TCP; the owner's scripts go through a Unix socket."""

    def __enter__(self):
        self.home, self.port = Path(tempfile.mkdtemp()), free_port()
        self._account = "nobody" if os.geteuid() == 0 else None  # neither server runs as root
        if self._account:
            shutil.chown(self.home, self._account)
        self._install()
        self.start()
        self._add_user()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.home)

    def start(self):
        with (self.home / "log").open("a") as log:
            self.process = subprocess.Popen(self._serve(), stdout=log, stderr=log, **self._as_owner)
        deadline = time.monotonic() + _START_SECONDS
        while self._call(self._client(None), "select 1").returncode:
            assert self.process.poll() is None, (self.home / "log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def stop(self):
        """Stop at once, as in a crash."""
        self.process.send_signal(self._CRASH)
        self.process.wait()

    def run(self, database, script):
        return self._checked(self._client(database), script)

    def create(self, script=""):
        """Return the name of a new database, whose tables `USER` may read."""
        name = f"shop{next(_numbers)}"
        self.run(None, f"create database {name}")
        self.run(name, f"{self._GRANT.format(name=name, user=USER)}\n{script}")
        return name

    def url(self, database, password=PASSWORD):
        login = USER + (f":{quote(password, safe='')}" if password else "")
        return f"{self.scheme}://{login}@{HOST}:{self.port}/{database}"

    @property
    def _as_owner(self):
        environment = {"PATH": os.defpath, "PGCLIENTENCODING": "UTF8"}
        return {"user": self._account, "cwd": self.home, "env": environment}

    def _call(self, command, text=None):
        return subprocess.run(command, input=text, capture_output=True, text=True, **self._as_owner)

    def _checked(self, command, text=None):
        done = self._call(command, text)
        assert done.returncode == 0, done.stderr
        return done.stdout


class PostgreSql(_DatabaseServer):
    scheme = "postgresql"
    _CRASH = signal.SIGQUIT
    _GRANT = "alter default privileges grant select on tables to {user};"

    @classmethod
    def lacking(cls):
        if not find_spec("adbc_driver_postgresql"):
            return "the extra postgresql (`make setup`)"
        return None if cls._programs() else "PostgreSQL's server, as in Debian's package postgresql"

    @staticmethod
    def _programs():
        debians = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        initdb = shutil.which("initdb") or max(debians, default=None)
        return initdb and Path(initdb).resolve().parent

    def _install(self):
        options = "-D data -E UTF8 --no-locale --no-sync --auth-local=trust --auth-host=md5"
        self._checked([self._programs() / "initdb", *options.split()])

    def _serve(self):
        options = ["-D", "data", "-F", "-h", HOST, "-p", str(self.port), "-k", self.home]
        return [self._programs() / "postgres", *options]

    def _client(self, database):
        options = ["-h", self.home, "-p", str(self.port), "-XqAt", "-v", "ON_ERROR_STOP=1"]
        return [self._programs() / "psql", *options, database or "postgres"]

    def _add_user(self):
        self.run(None, f"create user {USER} password '{PASSWORD}'")


class MariaDb(_DatabaseServer):
    scheme = "mariadb"
    _CRASH = signal.SIGKILL
    _GRANT = "grant select, show view on {name}.* to {user};"
    _SMALL = ("--innodb-log-file-size=4M", "--innodb-buffer-pool-size=16M")

    @classmethod
    def lacking(cls):
        if not (find_spec("sqlalchemy") and find_spec("pymysql")):
            return "the extra mysql (`make setup`)"
        return None if cls._find("mariadbd") else "MariaDB, as in Debian's package mariadb-server"

    @staticmethod
    def _find(program):
        return shutil.which(program) or shutil.which(program, path="/usr/sbin")

    def _install(self):
        options = [f"--datadir={self.home}/data", "--auth-root-authentication-method=normal"]
        install = [self._find("mariadb-install-db"), "--no-defaults", "--skip-test-db"]
        self._checked([*install, *options, *self._SMALL])

    def _serve(self):
        places = [f"--datadir={self.home}/data", f"--socket={self.home}/socket"]
        network = [f"--bind-address={HOST}", f"--port={self.port}", "--skip-name-resolve"]
        text = "--character-set-server=utf8mb4"
        return [self._find("mariadbd"), "--no-defaults", *places, *network, text, *self._SMALL]

    def _client(self, database):
        options = ["--no-defaults", f"--socket={self.home}/socket", "-uroot", "-BN"]
        text = "--default-character-set=utf8mb4"
        return [self._find("mariadb"), *options, text, *filter(None, [database])]

    def _add_user(self):
        # Only the socket, in a private folder, is left to the account without a password.
        others = "delete from mysql.global_priv where host != 'localhost'; flush privileges"
        self.run(None, f"{others}; create user {USER} identified by '{PASSWORD}'")


class S3:
    """moto. `fault(environ)` may return an HTTP status to answer a request with instead."""

    @staticmethod
    def lacking():
        return None if find_spec("moto") and find_spec("flask") else "moto (`make setup`)"

    def __enter__(self):
        from botocore.session import Session
        from moto.server import create_backend_app

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.port, self.requests, self.fault = free_port(), [], None
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{self.port}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "secret-of-the-tests",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_MAX_ATTEMPTS": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": HOST,
        }
        self._app = create_backend_app("s3")
        self.start()
        self.client = Session().create_client(
            "s3",
            region_name="us-east-1",
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            aws_access_key_id="testing",
            aws_secret_access_key="testing",
        )
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        from werkzeug.serving import make_server

        self._server = make_server(HOST, self.port, self._answer, threaded=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def create(self, files):
        """Return the name of a new bucket that holds `files`."""
        bucket = f"bucket{next(_numbers)}"
        self.client.create_bucket(Bucket=bucket)
        self.put(bucket, files)
        return bucket

    def put(self, bucket, files):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.s3.models import s3_backends

        for key, content in files.items():  # a hundred times as fast as a request for each
            data = content if isinstance(content, bytes) else content.encode()
            s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object(bucket, key, data)

    def _answer(self, environ, start_response):
        self.requests.append(environ)
        if status := self.fault and self.fault(environ):
            start_response(f"{status} Fault", [("Content-Length", "0")])
            return []
        return self._app(environ, start_response)
