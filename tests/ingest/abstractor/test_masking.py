import time

import pytest

from lids.ingest.abstractor import abstract, mask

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


@pytest.mark.parametrize(
    "code",
    [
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
    "unit", ["a", "a@", "a.", "://", "key=", "key='", "key ", "sk-", "eyJ", "login -", "a:", "1"]
)
def test_mask_takes_linear_time(unit):
    start = time.process_time()
    mask(f"@ - key {unit * (100_000 // len(unit))}")
    assert time.process_time() - start < 1
