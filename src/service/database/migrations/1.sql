-- One row. The id keeps this server's messages apart from others' on a shared NATS.
CREATE TABLE server (id TEXT NOT NULL, admin_token_hash BLOB) STRICT;
INSERT INTO server (id) VALUES (lower(hex(randomblob(8))));

-- In the order of the rosters. A student whose token was revoked stays in the gradebook.
CREATE TABLE students (place INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, token_hash BLOB UNIQUE) STRICT;

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    file_name TEXT NOT NULL,
    size INTEGER NOT NULL,
    digest TEXT NOT NULL,
    received_ms INTEGER NOT NULL,
    idempotency_key TEXT,
    UNIQUE (name, idempotency_key)
) STRICT;

CREATE TABLE files (submission INTEGER PRIMARY KEY REFERENCES submissions, bytes BLOB NOT NULL) STRICT;

CREATE TABLE queue (
    submission INTEGER PRIMARY KEY REFERENCES submissions,
    ticket TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
    joined_ms INTEGER NOT NULL,
    is_rejudge INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    is_out INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX queue_in_order ON queue (is_out, is_rejudge, turn, submission);

-- The report is one of docket's JSON reports, with one run. The other columns repeat what lists and marks need.
CREATE TABLE results (
    submission INTEGER PRIMARY KEY REFERENCES submissions,
    verdict TEXT NOT NULL,
    score REAL NOT NULL,
    max_score REAL,
    is_settled INTEGER NOT NULL,
    is_passed INTEGER NOT NULL,
    edition TEXT NOT NULL,
    report TEXT NOT NULL
) STRICT;
