import pytest

from lids.ingest.abstractor import Input, abstract

SECRETS = [
    "CREATE USER ann WITH PASSWORD '¤'",
    "create user ann identified by ¤",
    "alter login ann with password = N'¤'",
    "grant all on *.* to ann identified by '¤'",
    "connect ann/¤@db",
    "set s3_secret_access_key = '¤'",
    "set @x = '¤'",
    "create secret (type s3, key_id '¤', secret '¤')",
    "attach 'host=db user=ann password=¤' as pg (type postgres)",
    "exec sp_addlinkedsrvlogin 'a', 'false', null, 'ann', '¤'",
    "\\connect postgresql://ann:¤@db/shop\nselect 1",
    "copy t from 's3://b/t.csv' credentials 'aws_access_key_id=a;aws_secret_access_key=¤'",
    "copy into t from 's3://b/t.csv' credentials = (aws_key_id = '¤')",
    "create table t using jdbc options (url 'jdbc:x://h', pw '¤')",
    "select * from dblink('dbname=a password=¤', 'select 1') as t(a int)",
    "select * from read_csv('https://ann:¤@host/t.csv')",
    "select * from users where password = '¤'",
    'select * from users where password = "¤"',
    "select * from users where '¤' = lower(api_key)",
    "select * from users where pwd in ('a', '¤')",
    "select * from users where last_name like '¤%'",
    "select * from users where note = '¤@example.org'",
    "select '¤' as password from t",
    "select pgp_sym_decrypt(card, '¤') from t",
    "select case password when '¤' then 1 end from t",
    "update users set token = '¤' where id = 1",
    "update users set pass = md5('¤')",
    "insert into t values (1, '¤')",
    "insert into t (a) -- it's\nvalues (1), ('¤')",
    'insert into t values ("¤")',
    "insert into t select 1, '¤' union all select 2, '¤'",
    "insert into t set a = '¤'",
    "merge into t using (values ('¤')) s(a) on t.a = s.a when not matched then insert values ('¤')",
    "copy t (a) from stdin;\n¤\tb;\nselect ¤\n\\.\nselect 1",
    "create table t (password text default '¤')",
    "alter table t add pin text default '¤'",
    "select 1 -- ¤\n/* ¤ */ from t",
    "select broken '¤' '¤' from from",
    "{% set password = '¤' %}select '{{ password }}' as a from {{ ref('t') }}",
    "select '{{ env_var(\"X\", \"¤\") }}' as a, {{ decrypt('a', '¤') }} as b from {{ ref('t') }}",
    "{{ config(pre_hook=\"set x = '¤'\") }} select {{ f(api_key='¤') }} from {{ ref('t') }}",
    "create function f() returns void as $$ begin\ninsert into t values ('¤'); end $$",
]


def analysed(code):
    return abstract(code if isinstance(code, bytes) else code.encode(), ".sql", "own")


@pytest.mark.parametrize("word", ["marmalade", "marmalade7"])
def test_no_shape_of_sql_gives_a_secret_or_a_row_away(word, caplog):
    assert [code for code in SECRETS if word in repr(analysed(code.replace("¤", word)))] == []
    assert word not in caplog.text


def test_ordinary_values_stay():
    (statement,) = analysed("select a from t where state = 'shipped' and n > 1000").statements
    assert statement.text == "SELECT a FROM t WHERE state = 'shipped' AND n > 1000"
    assert statement.columns == ((0, "a"), (0, "state"), (0, "n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_statements_flow_into_each_other_and_a_broken_one_costs_only_itself(encoding):
    code = "create table a as select x from s.b;\r\nselect from from;\r\nselect x from a;"
    found = analysed(code.encode(encoding))
    assert found.inputs == (Input("*", "b", "s"), Input("*", "a", ""))
    assert [each.flows_from for each in found.statements] == [(), (0,)]
    assert found.unparsed_cells == (2,)


def test_a_dump_keeps_one_statement_for_all_the_rows_of_a_table():
    found = analysed(
        "CREATE TABLE `t` (a text);\n" + "INSERT INTO `t` VALUES ('x\\';');\n" * 30_000
    )
    assert [each.text for each in found.statements][1:] == ["INSERT INTO `t` VALUES (***)"]
