-- A server for one problem has one assignment, whose name is empty. Both sets of rules are JSON: `configured` is what the
-- settings last said, and `rules` is that with the changes made on the page. They are NULL until the settings have been read.
CREATE TABLE assignments (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, configured TEXT, rules TEXT) STRICT;
INSERT INTO assignments (id, name) SELECT 1, '' WHERE EXISTS (SELECT * FROM submissions);

-- The place is the order of the rosters. Someone who has only been submitted for has none. The lists are JSON.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    other_names TEXT NOT NULL DEFAULT '[]',
    identifiers TEXT NOT NULL DEFAULT '[]',
    place INTEGER UNIQUE,
    is_assistant INTEGER NOT NULL DEFAULT 0,
    token_hash BLOB UNIQUE
) STRICT;
INSERT INTO people (name, place, token_hash) SELECT name, place, token_hash FROM students ORDER BY place;
INSERT OR IGNORE INTO people (name) SELECT DISTINCT name FROM submissions;
DROP TABLE students;

CREATE TABLE new_submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment INTEGER NOT NULL REFERENCES assignments,
    person INTEGER NOT NULL REFERENCES people,
    file_name TEXT NOT NULL,
    size INTEGER NOT NULL,
    digest TEXT NOT NULL,
    received_ms INTEGER NOT NULL,
    idempotency_key TEXT,
    UNIQUE (person, assignment, idempotency_key)
) STRICT;
INSERT INTO new_submissions
SELECT submissions.id, 1, people.id, file_name, size, digest, received_ms, idempotency_key FROM submissions JOIN people USING (name);
DROP TABLE submissions;
ALTER TABLE new_submissions RENAME TO submissions;
CREATE INDEX submissions_by_assignment ON submissions (assignment);

-- The report is one of docket's JSON reports, with one run. It has its own table, so that lists and marks read few pages.
CREATE TABLE reports (submission INTEGER PRIMARY KEY REFERENCES submissions, report TEXT NOT NULL) STRICT;
INSERT INTO reports SELECT submission, report FROM results;
-- The open verdict is that of the cases that are not hidden.
ALTER TABLE results ADD COLUMN open_verdict TEXT;
ALTER TABLE results ADD COLUMN is_unusable INTEGER NOT NULL DEFAULT 0;
UPDATE results SET is_unusable = CASE WHEN json_valid(report) THEN
    NOT EXISTS (SELECT * FROM json_each(report, '$.runs[0].cases') WHERE value ->> 'verdict' != 'MISS') ELSE 0 END
WHERE verdict = 'MISS';
ALTER TABLE results DROP COLUMN report;

-- The adjustment is JSON: a student's extension, points, comment and groups that are marked by hand.
CREATE TABLE adjustments (
    person INTEGER NOT NULL REFERENCES people,
    assignment INTEGER NOT NULL REFERENCES assignments,
    adjustment TEXT NOT NULL,
    PRIMARY KEY (person, assignment)
) STRICT;

-- Every change by hand is recorded here, with who made it and when.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at_ms INTEGER NOT NULL,
    author TEXT NOT NULL,
    assignment INTEGER REFERENCES assignments,
    person INTEGER REFERENCES people,
    text TEXT NOT NULL
) STRICT;
