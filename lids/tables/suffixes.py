"""What a file may hold, judged by its name, and how the formats begin."""

import re

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON_LINES = {".jsonl", ".ndjson"}
PARQUET = {".parquet", ".pq", ".parq"}
ARROW = {".feather", ".arrow", ".arrows", ".ipc", ".ftr"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
DATABASES = {".sqlite", ".sqlite3", ".db", ".db3", ".duckdb", ".ddb"}
STATISTICS = {".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"}
BINARY_TABLES = PARQUET | ARROW | WORKBOOKS | DATABASES | STATISTICS | {".orc"}
# Often something else, so one that holds no table is passed over and does not fail.
DOUBTFUL = {".txt", ".data", ".dat", ".asc", ".json", ".db", ".sav", ".ddb"}
TABLES = DELIMITED | JSON_LINES | BINARY_TABLES | DOUBTFUL | {".arff"}

# The formats that say what they are, whatever the file is called.
_MARKS = {
    "parquet": rb"PAR1[^\t\r\n -~]",
    "sqlite": rb"SQLite format 3\0",
    "duckdb": rb".{8}DUCK..\0\0",
    "arrow": rb"ARROW1\0\0|FEA1\0|\xff{4}...\0\x10\0\0\0",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "dta": rb"<stata_dta>",
    "sav": rb"\$FL[23]@",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xpt": rb"HEADER RECORD\*{7}LIB",
}
MARK_BYTES = 32

NOTEBOOKS = {".ipynb", ".py", ".sql"}
OTHER_LANGUAGES = {
    ".r": "r",
    ".rmd": "r",
    ".irnb": "r",
    ".jl": "julia",
    ".ijlnb": "julia",
}

# An ingest looks into any other file. These it passes over by name, as there can be millions.
_NOT_READ = {
    "an image": "jpg jpeg png gif bmp tif tiff webp svg ico heic dcm nii psd eps",
    "sound or video": "wav mp3 flac ogg m4a mp4 avi mov mkv webm",
    "a document": "md rst pdf doc docx ppt pptx odt odp rtf tex bib html htm xml epub names log",
    "code or settings": (
        "c h cc cpp hpp cs java scala go rs rb php js jsx ts tsx css scss m sh bat ps1 do sas "
        "pyc pyi pyx so dll exe jar class yml yaml toml ini cfg conf lock ttf otf woff woff2"
    ),
    "a model or a pickle, which is never loaded": "pkl pickle joblib pt pth ckpt onnx safetensors",
    "data in a format that LiDS does not read": (
        "h5 hdf5 nc mat npy npz rds rda rdata avro mdb accdb dbf shp shx tfrecord numbers"
    ),
    "a graph, which `lids import` reads if LiDS exported it": "ttl trig nq owl jsonld",
    "an archive that LiDS does not open; unpack it": "tar tgz 7z rar",
}
NOT_READ = {
    f".{suffix}": kind for kind, suffixes in _NOT_READ.items() for suffix in suffixes.split()
}


def format_by_mark(head: bytes) -> str | None:
    """Return the binary format that starts with these `MARK_BYTES`."""
    return next((name for name, mark in _MARKS.items() if re.match(mark, head, re.DOTALL)), None)
