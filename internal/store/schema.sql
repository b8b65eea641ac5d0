CREATE TABLE runs (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    created INTEGER NOT NULL, -- Unix milliseconds
    updated INTEGER NOT NULL, -- when it was last started
    notes   TEXT NOT NULL     -- JSON
);

CREATE TABLE conditions (
    id        INTEGER PRIMARY KEY,
    run       INTEGER NOT NULL REFERENCES runs,
    hash      TEXT NOT NULL,
    condition TEXT NOT NULL, -- JSON; the judge in force is that of each cell
    UNIQUE (run, hash)
);

CREATE TABLE instructions (
    id      INTEGER PRIMARY KEY,
    hash    TEXT NOT NULL UNIQUE, -- of the record and its wording
    task    TEXT NOT NULL,
    task_id TEXT NOT NULL,
    grp     TEXT NOT NULL,
    shards  INTEGER NOT NULL,
    system  TEXT NOT NULL,
    record  TEXT -- JSON; null if a log was imported without its data
);

CREATE TABLE cells (
    id        INTEGER PRIMARY KEY,
    condition INTEGER NOT NULL REFERENCES conditions,
    task      TEXT NOT NULL,
    data      TEXT NOT NULL,
    scripted  INTEGER NOT NULL,
    wording   INTEGER NOT NULL, -- the revision of the task's messages
    scoring   TEXT NOT NULL,    -- JSON; the same in all cells of a condition and task
    UNIQUE (condition, task, data, wording)
);

CREATE TABLE members (
    cell        INTEGER NOT NULL REFERENCES cells,
    instruction INTEGER NOT NULL REFERENCES instructions,
    runs        INTEGER NOT NULL, -- conversations asked for
    PRIMARY KEY (cell, instruction)
) WITHOUT ROWID;

CREATE TABLE conversations (
    id          INTEGER PRIMARY KEY,
    condition   INTEGER NOT NULL REFERENCES conditions,
    instruction INTEGER NOT NULL REFERENCES instructions,
    number      INTEGER NOT NULL, -- from 1
    state       INTEGER NOT NULL, -- 0 unfinished, 1 scored, 2 failed, 3 void
    score       REAL,             -- 0 to 1; null unless scored
    unsure      INTEGER NOT NULL,
    error       TEXT NOT NULL,
    origin      TEXT NOT NULL,    -- an imported conversation's own id
    digest      BLOB NOT NULL,    -- usage by role, and each turn's scores by name; see digest.go
    ended       TEXT NOT NULL,    -- why; empty unless scored or void
    length      INTEGER NOT NULL, -- the turns that count; 0 unless scored or void
    scores      TEXT,             -- JSON, of the whole conversation; null unless scored
    UNIQUE (condition, instruction, number)
);

CREATE TABLE turns (
    conversation INTEGER NOT NULL REFERENCES conversations,
    number       INTEGER NOT NULL, -- from 1
    turn         TEXT NOT NULL,    -- JSON
    PRIMARY KEY (conversation, number)
);

CREATE TABLE memos (
    kind  TEXT NOT NULL,
    key   TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    PRIMARY KEY (kind, key)
);
