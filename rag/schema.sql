-- Boxes, paths, ids and aliases are JSON arrays. Dates are ISO 8601.

CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    doc TEXT NOT NULL,
    source TEXT NOT NULL UNIQUE,
    sha256 TEXT NOT NULL UNIQUE,
    pages INTEGER NOT NULL,
    tables INTEGER NOT NULL,
    company TEXT,
    aliases TEXT NOT NULL,
    form TEXT,
    fiscal_year INTEGER,
    period_end TEXT,
    months INTEGER
);

-- The whole extracted document, as zlib-compressed JSON.
CREATE TABLE IF NOT EXISTS contents (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    json BLOB NOT NULL
);

CREATE TABLE IF NOT EXISTS tables (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    number INTEGER NOT NULL,
    page INTEGER,
    heading TEXT NOT NULL,
    title TEXT NOT NULL,
    statement TEXT,
    entity TEXT,
    PRIMARY KEY (document, number)
);

CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    table_number INTEGER,
    page INTEGER,
    bbox TEXT,
    text TEXT NOT NULL,
    context TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS passages_by_document ON passages (document);

-- `value` is decimal text, so that no digit is lost.
CREATE TABLE IF NOT EXISTS facts (
    passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    row INTEGER NOT NULL,
    col INTEGER NOT NULL,
    page INTEGER,
    bbox TEXT,
    text TEXT NOT NULL,
    value TEXT NOT NULL,
    scale INTEGER NOT NULL,
    unit TEXT,
    currency TEXT,
    fiscal_year INTEGER,
    period_end TEXT,
    months INTEGER,
    row_path TEXT NOT NULL,
    col_path TEXT NOT NULL,
    unsure INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS facts_by_passage ON facts (passage);

-- One row of `matrix` (float16) for each id in `passages`.
CREATE TABLE IF NOT EXISTS vectors (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    model TEXT NOT NULL,
    passages TEXT NOT NULL,
    matrix BLOB NOT NULL
);

-- Words are split and stemmed in Python; rowid is the passage's id.
CREATE VIRTUAL TABLE IF NOT EXISTS keywords USING fts5 (
    text, context, tokenize = "ascii tokenchars '&%'"
);
CREATE TRIGGER IF NOT EXISTS forget_keywords AFTER DELETE ON passages BEGIN
    DELETE FROM keywords WHERE rowid = old.id;
END;
