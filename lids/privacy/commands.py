"""Find the credentials in shell commands and SQL. Each pattern's last group is one."""

import re

_ARGUMENT = r"""(\\?"[^"\n]*+"?|\\?'[^'\n]*+'?|[^\s'"]++)"""
_LOGS_IN = (
    r"mysql\w{0,6}|mariadb\S{0,5}|sshpass|mongo\w{0,8}|redis-cli|sqlcmd|bcp|isql|beeline|cqlsh"
    r"|cypher-shell|influx|ldap\w{3,6}|smbclient|mosquitto_\w{3}|ipmitool|plink|pscp|login"
    r"|twine|(?:un)?zip|(?:un)?rar|7z[ar]?|openssl|ssh-keygen|useradd|keytool"
)
_READS_A_PASSWORD = r"sudo\ -\w{0,3}S|su\b|(?:ch|smb|vnc)?passwd|login|kinit|gpg|base64|--\w+-stdin"
_ECHO = r"\b(?:echo|printf)\ (?:-\w\ )?"
_KEEPS_SECRETS = r"pass|token|secret|cred|netrc|key"

SHELL_HINT = re.compile(r" -|login|auth|echo |printf |passwd|sqlplus|net use|<<<")
SHELL = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        r"""(?<!\S)(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?['"]?[^\s:%,]{0,80}+[:%,](?!//)(\S++)""",
        rf"\b(?:{_LOGS_IN})\b(?=\ )[^\n|;&]{{0,200}}?\ -(?:pw|[pP])\ ?(?!-){_ARGUMENT}",
        rf"\b(?:redis-cli|ldap\w{{3,6}}|openssl|ssh-keygen)\ [^\n|;&]{{0,200}}?"
        rf"(?<=\ )-[awkKN]\ {_ARGUMENT}",
        rf"(?:^|[!;&|]\ ?)(?:[a-z\d.-]{{1,40}}+\ ){{1,3}}(?:login|auth|(?:add-)?authtoken)\ "
        rf"(?:--\w++\ )?(?!-|login){_ARGUMENT}(?=\ *+(?:$|\n|[-;&|]))",
        rf"{_ECHO}([^\n|]{{1,200}}+)(?=\|[^\n|]{{0,80}}?(?:{_READS_A_PASSWORD}))",
        rf"{_ECHO}([^\n>]{{1,200}}+)(?=>++\ ?\S{{0,80}}?(?:{_KEEPS_SECRETS}))",
        rf"(?:{_READS_A_PASSWORD})[^\n<]{{0,80}}+<<<\ ?{_ARGUMENT}",
        r"\b(?:htpasswd\ -\w{0,3}b\w{0,3}|net\ use|sqlplus|rabbitmqctl\ add_user)\ ([^\n|;&]++)",
    )
]

SHELL_STARTS = ("!", "%%bash", "%%sh", "%%system")
COMMAND = re.compile(r"[^\s|;&<>][^\n|;&<>]*+")
NAME = re.compile(r"-{0,2}[A-Za-z][\w.-]*+")
BARE_WORD = re.compile(r"(?!\S*\.\w{1,8}$)[^-/.~${][^/=]{3,}+")
HARMLESS_PROGRAMS = frozenset(
    "pip pip3 conda mamba apt apt-get ls cat cd cp mv rm mkdir head tail grep chmod".split()  # noqa: SIM905
)

_STRING = r"""\\?'(?:[^'\n]|'')*+'?|\\?"[^"\n]*+"?"""
SQL_HINT = re.compile(r"identified|values|crypt|pragma|hash|md5|sha\d|password")
SQL = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        rf"\bidentified\s++(?:with\s++\S++\s++)?(?:by|as)\s++(?:password\s++)?({_STRING}|\S*\d\S*+)",
        rf"\buser\s++\S++\s++identified\s++by\s++({_STRING}|[^\s;]++)",
        rf"\bset\s++password\s++for\s++\S++\s*+=\s*+({_STRING})",
        rf"\bpragma\s++(?:re|hex)?key\s*+[=(]\s*+({_STRING})",
        r"\b(?:\w{0,12}crypt\w{0,12}|password|hashbytes|md5|sha\d)\(([^'()]{0,80}+'[^()]*+)",
        # The graph holds no rows, and a table's passwords arrive this way.
        r"\b(?:insert|replace)\s++into\b[^;']{1,400}?\bvalues\s*+\(([^;']{0,200}+'[^;]*)(?=\))",
    )
]
SQL_STRING = re.compile(r"\\?'(?:[^'\n]|'')*+'")
MANAGES_LOGINS = re.compile(
    r"\b(?:(?:create|alter)\s++(?:or replace\s++)?(?:user|login|role|master key|stage|server"
    r"|(?:\w++\s++){0,2}credential)\s|sp_\w{0,20}(?:login|password))",
    re.IGNORECASE,
)
IS_SQL = re.compile(
    r"(?:%%?sql\b|\s*+(?:select|with|create|alter|insert|update|delete|grant)\s)", re.IGNORECASE
)
SQL_COMMENT = re.compile(r"(?<!\S)--[ \t]++([^\n]++)|/\*((?:[^*]++|\*(?!/))++)")
