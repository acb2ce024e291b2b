"""MariaDB and MySQL."""

import os
from dataclasses import replace
from pathlib import Path

from ..readers.base import import_extra
from .connections import CONNECT_SECONDS, LOCK_SECONDS, Definition, Relation
from .databases import DatabasePlace
from .sqlalchemy_databases import SqlAlchemy
from .urls import DatabaseUrl

_OPTION_FILE = "~/.my.cnf"
_PATIENCE_SECONDS = 3600  # the server gives up on a reader that pauses for a minute
_DIGEST_DIGITS = 15  # as many hexadecimal ones as fit an integer


class MySql(SqlAlchemy):
    extra = "mysql"
    _driver: object = None

    def address(self, url: DatabaseUrl) -> str:
        options = {"connect_timeout": str(CONNECT_SECONDS), "charset": "utf8mb4"}
        if url.scheme.partition("+")[2] in ("", "pymysql"):
            import_extra("pymysql", self.extra)
            url = replace(url, scheme="mysql+pymysql")
            if not url.secrets and (file := Path(_OPTION_FILE).expanduser()).is_file():
                options["read_default_file"] = str(file)
        password = "" if url.secrets else os.environ.get("MYSQL_PWD", "")
        return replace(url, password=url.password or password).with_secrets(**options)

    def begin(self) -> None:
        self.dialect, self._driver = "mysql", self.connection.connection.dbapi_connection
        for statement in (
            f"set session lock_wait_timeout = {LOCK_SECONDS}, time_zone = '+00:00', "
            f"net_write_timeout = {_PATIENCE_SECONDS}",
            "set session transaction isolation level repeatable read",
            "start transaction with consistent snapshot, read only",
        ):
            self.connection.exec_driver_sql(statement)

    def close(self) -> None:
        # Or PyMySQL would wait for the rest of the rows, and complain that they do not come.
        if result := getattr(self._driver, "_result", None):
            result.unbuffered_active = False
        super().close()

    def schemas(self) -> list[str | None]:
        return [None]  # the others are other databases

    def view_query(self, view: Relation) -> str:
        """Unlike SHOW CREATE VIEW, this does not name the account that made it."""
        query = (
            "select view_definition from information_schema.views "
            "where table_schema = database() and table_name = :name"
        )
        found = self.connection.scalar(self.sql.text(query), {"name": view.name})
        # It is blank for those who may not see it, and then the server is left to say so.
        return str(found or super().view_query(view))

    def version(self, relation: Relation, definition: Definition) -> str:
        """CHECKSUM TABLE and the time of the last update both miss some changes."""
        sql, function = self.sql, self.sql.func
        columns = (self.column(field.name) for field in definition.fields)
        cells = (function.ifnull(function.md5(column), "-") for column in columns)
        row = function.left(function.md5(function.concat(*cells)), _DIGEST_DIGITS)
        number = function.conv(row, 16, 10).cast(sql.Numeric(20))
        query = sql.select(function.count(), function.sum(number)).select_from(self.table(relation))
        return repr(tuple(self.connection.execute(query).one()))


def from_url(url: str) -> DatabasePlace:
    return DatabasePlace.from_url(DatabaseUrl.parse(url), MySql)
