import time

import pytest

from lids.ingest.abstractor import abstract
from lids.privacy.masking import mask

GENERATED = "q8Zr3LmP0vXw7KtB5nYd2HsJ"


@pytest.mark.parametrize(
    "code",
    [
        "API_KEY = 'SECRET'",
        "self.db_password: str = 'SEC' 'RET'",
        "user, pwd = 'ann', 'SECRET'",
        "token = 'SECRET'\nprint('SECRET')",
        "password = decode_it(1, b'SECRET')",
        "connect(host='h', passwd='SECRET')",
        "config = {'client_secret': 'SECRET'}",
        "os.environ['KAGGLE_KEY'] = 'SECRET'",
        "os.getenv('HF_TOKEN', 'SECRET')",
        "k = 'SECRET'\nget(u, headers={'Authorization': f'Bearer {k}'})",
        "get(u, headers={'X-Api-Key': 'SECRET'})",
        "get(u, auth=('ann', 'SECRET'))",
        "import ftplib\nftplib.FTP('host', 'ann', 'SECRET')",
        "server.login('ann', 'SECRET')",
        "k = 'SECRET'\nClient(api_key=k)",
        "k = 'SECRET'\npd.read_csv(f'https://h/a.csv?apikey={k}')",
        "k = 'SECRET'\nget('https://h/?token=' + k)",
        "k = 'SECRET'\ncreate_engine('mysql://ann:{}@h/db'.format(k))",
        "def f(user, password): pass\nf('ann', 'SECRET')",
        "def f(token='SECRET'): pass",
        "if password == 'SECRET': pass",
        "f'{str(login(password=\"SECRET\"))}'",
        "x = 1  # SECRET",
        "%env API_TOKEN=SECRET",
        "%env API_TOKEN SECRET",
        "!export AWS_SECRET_ACCESS_KEY='SECRET'",
        "!tool --password SECRET",
        "!curl -u ann:SECRET https://h",
        "!mysql -u ann -pSECRET",
        '!echo \'{"username":"ann","key":"a81f3c9eSECRET"}\' > kaggle.json',
        "out = !curl -H 'Authorization: Bearer SECRET' h",
        "%%bash\nexport TOKEN=SECRET",
        "def f():\n '''Log in with password: SECRET'''",
        "pd.read_csv('https://ann:SECRET@h/a.csv')",
        "pd.read_csv('https://h/a.csv?x=1&sig=SECRET')",
        "connect('Server=h;Uid=ann;Pwd=SECRET;')",
        "pd.read_csv('a')['SECRET@example.org'].fillna(0)",
        "x = 'sk-SECRETaaaaaaaaaaaaaaaaaaaa'",
        "x = 'ghp_SECRETaaaaaaaaaaaaaaaaaaaa'",
        f"x = '{GENERATED}SECRET{GENERATED}'",
        "x = '''-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA PRIVATE KEY-----'''",
        "rows = [" + "('Ann', 31), " * 30 + "('SECRET', 2)]",
        "rows = '''" + "Ann,31\n" * 50 + "SECRET'''",
    ],
)
def test_secret_reaches_no_output(code):
    notebook = abstract(f"import os\n# %%\n{code}".encode(), ".py")
    assert not notebook.unparsed_cells
    assert "SECRET" not in repr(notebook).replace("AWS_SECRET_", "")
    assert "RET'" not in repr(notebook)


# An ordinary word, so that only its use can give it away.
@pytest.mark.parametrize(
    "code",
    [
        "pymysql.connect('db.example', 'ann', 'marmalade', 'shop')",
        "import redis\nredis.Redis('h', 6379, 0, 'marmalade')",
        "ssh.connect('h', 22, 'ann', 'marmalade')",
        "cx_Oracle.connect('ann/marmalade')",
        "w = 'marmalade'\nlink.simple_bind_s('cn=ann', w)",
        "w = base64.b64decode('marmalade').decode()\nx = w.strip()\nserver.login('ann', x)",
        "given = ('h', 'ann', 'marmalade')\nMySQLdb.connect(*given)",
        "given = {'host': 'h', 'p': 'marmalade'}\nconnect(**given)",
        "def go(w):\n connect('h', 'ann', w)\ngo(b'marmalade')",
        "class A:\n def __init__(s):\n  s.w = 'marmalade'\n def go(s):\n  connect('h', 'u', s.w)",
        "for u, w in [('ann', 'marmalade')]:\n sign_in(u, w)",
        "import jwt\njwt.encode(claims, 'marmalade', algorithm='HS256')",
        "import hmac\nhmac.new(b'marmalade', text)",
        "reader.decrypt('marmalade')",
        "archive.setpassword(b'marmalade')",
        "User.objects.create_user('ann', None, 'marmalade')",
        "browser.find_element('id', 'x').send_keys('marmalade')",
        "page.locator('#password').fill('marmalade')",
        "page.fill('input[name=password]', 'marmalade')",
        "open('.netrc', 'w').write('marmalade')",
        "headers = [('X-Api-Key', 'marmalade')]",
        "subprocess.run(['mysql', '-u', 'ann', '-p', 'marmalade'])",
        "subprocess.run(['tool', '--password', 'marmalade', 'x'])",
        "parser.add_argument('--password', default='marmalade')",
        "spark.conf.set('spark.db.password', 'marmalade')",
        "if input('Password: ') == 'marmalade': pass",
        "assert 'marmalade' != user.password",
        "d = pd.read_csv('a')\nd[d['password'].isin(['marmalade'])]",
        "d = pd.read_csv('a')\nd.loc[0, 'password'] = 'marmalade'",
        "pd.DataFrame([['ann', 'marmalade']], columns=['user', 'password'])",
        *(
            f"{name} = 'marmalade'"
            for name in ("senha", "contraseña", "пароль", "密码", "Passwort")
        ),
        "connect('SERVER=h;PWD={a;marmalade};UID=ann')",
        "x = 'Server=h;Password=orange marmalade;Database=shop'",
        "x = 'user=ann\\npwd=marmalade'",
        "x = ('postgresql://ann:' 'marmalade' '@h/shop')",
        "x = 'postgresql://ann:marmalade/x#1@h/shop'",
        "x = 'https://ann:a/marmalade@h/a.csv'",
        "x = 'jdbc:oracle:thin:ann/marmalade@//h/shop'",
        "x = '<password>marmalade</password>'",
        "x = 'password: orange marmalade'",
        "x = 'machine h login ann password marmalade'",
        "x = 'the password is marmalade1'",
        "run(\"CREATE USER ann IDENTIFIED BY 'marmalade'\")",
        "run('ALTER USER ann IDENTIFIED BY marmalade')",
        "run(\"CREATE ROLE ann WITH LOGIN PASSWORD 'marmalade'\")",
        "run(\"INSERT INTO users VALUES (1, 'ann', 'marmalade')\")",
        "run(\"SELECT pgp_sym_decrypt(note, 'marmalade') FROM t\")",
        "db.execute('UPDATE users SET password = ? WHERE id = ?', ('marmalade', 1))",
        "w = 'marmalade'\nrun(f\"CREATE USER ann IDENTIFIED BY '{w}'\")",
        "%%sql\nSELECT 1 -- marmalade",
        "%%bash\nls\t# marmalade",
        "w = 'marmalade'\n!mysql -u ann -p{w}",
        "!echo marmalade | sudo -S ls",
        "!echo marmalade > token.txt",
        "!redis-cli -h h -a marmalade",
        "!htpasswd -b file ann marmalade",
        "!ngrok config add-authtoken marmalade",
        "!aws configure set aws_secret_access_key marmalade",
        "!openssl enc -pass pass:marmalade",
        "x = 'Marmalade#2020'",
        "from github import Github\nGithub('marmalade7')",
        "users = {'ann': 'marmalade7'}",
    ],
)
def test_a_word_that_is_used_as_a_credential_is_masked(code):
    notebook = abstract(f"import os\n# %%\n{code}".encode(), ".py")
    assert not notebook.unparsed_cells
    assert "armalade" not in repr(notebook)


@pytest.mark.parametrize("number", ["48151623", "'4111 1111 1111 1111'", "'987-65-4320'"])
def test_numbers_are_masked(number):
    code = f"n = {number}\nunlock(n)" if number.isdigit() else f"n = {number}"
    assert abstract(code.encode(), ".py").statements[0].text == "n = '***'"


def test_lineage_outlives_the_login():
    code = """
import pandas as pd, sqlalchemy
password = "postgres"
engine = sqlalchemy.create_engine(f"postgresql://ann:{password}@db.example/shop")
pd.read_sql("SELECT * FROM orders", engine)
pd.read_csv("postgres.csv")[["password", "strength"]]
pymysql.connect("db.example", "ann", password, port=3306, database="shop")
"""
    notebook = abstract(code.encode(), ".py")
    assert [(each.path, each.member) for each in notebook.inputs] == [
        ("postgresql://***@db.example/shop", "orders"),
        ("postgres.csv", None),
    ]
    assert notebook.statements[-2].columns == ((1, "password"), (1, "strength"))
    assert notebook.statements[-1].text == code.splitlines()[-1]


@pytest.mark.parametrize(
    "code",
    [
        "sqlite3.connect('data/shop.db')",
        "Client('localhost:8786', timeout='10s')",
        "run('SELECT name FROM users WHERE id = 3')",
        "rows.sort(key='feature_12')",
        "pd.DataFrame({'key1': ['K0', 'K1'], 'sort_key': 'name'})",
        "Tokenizer(oov_token='<OOV>', token_pattern='[a-z]+')",
        "password = getpass('Password: ')",
        "key = os.environ['API_KEY']",
        "connect(password=password, token=token)",
        "pd.read_csv('../input/telco-churn-2019/WA_Fn-UseC_-Telco-Customer-Churn.csv')",
        "pd.read_csv('out/part-00000-3f2a9c1e5b7d4f60a8c2e1d9b0a7c6f5.csv')",
        "d['PassengerId'] = d['NumberOfTime30-59DaysPastDueNotWorse'] @ weights",
        "print(f'{token:<10}')",
        "pwd = '/home/ann/data'",
        "title('Basic statistics, key: author')",
    ],
)
def test_ordinary_code_survives(code):
    assert abstract(code.encode(), ".py").statements[0].text == code


def test_mask_keeps_what_is_around_the_secret():
    assert mask("Write to ann@example.org, token=abc") == "Write to ***, token=***"
    assert mask("postgresql://ann:p@ss@db/shop?ssl=1") == "postgresql://***@db/shop?ssl=1"


@pytest.mark.parametrize(
    "unit",
    [
        *("a", "a@", "a.", "://", "key=", "key='", "key ", "sk-", "eyJ", "login -", "a:", "1"),
        *("password ", "pwd={", "a://a:", "echo ", "insert into values ", "md5(", "-u", "/*", "1 "),
    ],
)
def test_mask_takes_linear_time(unit):
    start = time.process_time()
    mask(f"select @ - key {unit * (50_000 // len(unit))}")
    assert time.process_time() - start < 1
