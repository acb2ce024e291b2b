"""Ingest TPC-H from a PostgreSQL server on loopback, beside reading it with the driver alone.

python benchmarks/postgresql.py [SCALE]     # 1 is a gigabyte; needs the extra `bench`
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from timing import fresh_home, lids, measure

sys.path.append(str(Path(__file__).parents[1]))
from tests.servers import PostgreSql

MONEY = "numeric(15, 2)"
TABLES = {
    "region": "r_regionkey int, r_name char(25), r_comment varchar(152)",
    "nation": "n_nationkey int, n_name char(25), n_regionkey int, n_comment varchar(152)",
    "part": "p_partkey int, p_name varchar(55), p_mfgr char(25), p_brand char(10), "
    f"p_type varchar(25), p_size int, p_container char(10), p_retailprice {MONEY}, "
    "p_comment varchar(23)",
    "supplier": "s_suppkey int, s_name char(25), s_address varchar(40), s_nationkey int, "
    f"s_phone char(15), s_acctbal {MONEY}, s_comment varchar(101)",
    "partsupp": f"ps_partkey int, ps_suppkey int, ps_availqty int, ps_supplycost {MONEY}, "
    "ps_comment varchar(199)",
    "customer": "c_custkey int, c_name varchar(25), c_address varchar(40), c_nationkey int, "
    f"c_phone char(15), c_acctbal {MONEY}, c_mktsegment char(10), c_comment varchar(117)",
    "orders": f"o_orderkey int, o_custkey int, o_orderstatus char(1), o_totalprice {MONEY}, "
    "o_orderdate date, o_orderpriority char(15), o_clerk char(15), o_shippriority int, "
    "o_comment varchar(79)",
    "lineitem": "l_orderkey int, l_partkey int, l_suppkey int, l_linenumber int, "
    f"l_quantity {MONEY}, l_extendedprice {MONEY}, l_discount {MONEY}, l_tax {MONEY}, "
    "l_returnflag char(1), l_linestatus char(1), l_shipdate date, l_commitdate date, "
    "l_receiptdate date, l_shipinstruct char(25), l_shipmode char(10), l_comment varchar(44)",
}
DRIVER_ALONE = f"""
import sys
from adbc_driver_postgresql import dbapi
with dbapi.connect(sys.argv[1]) as connection, connection.cursor() as cursor:
    for table in {[*TABLES]}:
        cursor.execute("select * from " + table)
        for batch in cursor.fetch_record_batch():
            pass
"""


def load(server, scale):
    name = server.create()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        subprocess.run(["tpchgen-cli", "csv", "-s", scale, "--output-dir", folder], check=True)
        for table, columns in TABLES.items():
            copy = f"copy {table} from '{folder}/{table}.csv' (format csv, header, freeze)"
            server.run(name, f"begin; create table {table} ({columns}); {copy}; commit")
    server.run(name, "analyze; checkpoint")
    return server.url(name)


def report(label, command, server_pid):
    """Print what a command costs, and return its time and the CPU time of both sides."""
    server = psutil.Process(server_pid)
    before = sum(server.cpu_times()[:4])
    run = measure(command)
    time.sleep(1)  # a connection's process is counted when it has ended
    served = sum(server.cpu_times()[:4]) - before
    print(f"{label}: {run}; the server took {served:.1f} CPU s", flush=True)
    return run.wall, run.cpu + served


def compare(url, server_pid):
    alone = report("the driver alone", [sys.executable, "-c", DRIVER_ALONE, url], server_pid)
    with fresh_home():
        ours = report("lids ingest", lids("ingest", url), server_pid)
        report("again, nothing changed", lids("ingest", url), server_pid)
    print(f"{ours[0] / alone[0]:.2f} times the time, {ours[1] / alone[1]:.2f} times the CPU time")


if __name__ == "__main__":
    with PostgreSql() as running:
        compare(load(running, sys.argv[1] if sys.argv[1:] else "1"), running.process.pid)
