"""The journal's tables. Times are seconds since the epoch."""

MIGRATIONS = (
    # One script for each format version. A released script never changes: add the next.
    """
    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL UNIQUE,  -- the launcher's name for the hook call, so that a replay counts once
        time REAL NOT NULL,
        agent TEXT NOT NULL,
        session TEXT NOT NULL,
        subagent TEXT NOT NULL,
        event TEXT NOT NULL,
        clone TEXT NOT NULL,  -- the main checkout, or '' outside a repository
        root TEXT NOT NULL,  -- the worktree
        cwd TEXT NOT NULL,
        tool TEXT NOT NULL,
        call TEXT NOT NULL,
        subject TEXT NOT NULL,  -- the redacted command, or the paths with a newline between
        outcome TEXT NOT NULL,
        ms REAL NOT NULL,
        detail TEXT NOT NULL  -- a JSON object
    );
    CREATE INDEX events_by_session ON events (session, call);
    CREATE INDEX events_by_clone ON events (clone, id);
    CREATE INDEX events_by_name ON events (clone, event, id);
    CREATE INDEX events_by_time ON events (time);
    CREATE INDEX events_of_note ON events (outcome, id) WHERE outcome NOT IN ('pass', 'ok');
    CREATE INDEX loads_by_file ON events (clone, root, subject) WHERE event = 'InstructionsLoaded';

    CREATE TABLE firings (
        uid TEXT NOT NULL,
        position INTEGER NOT NULL,
        time REAL NOT NULL,
        clone TEXT NOT NULL,
        rule TEXT NOT NULL,
        outcome TEXT NOT NULL,
        ms REAL NOT NULL,
        message TEXT NOT NULL,
        PRIMARY KEY (uid, position)
    ) WITHOUT ROWID;
    CREATE INDEX firings_by_rule ON firings (clone, rule, time);

    CREATE TABLE state (
        scope TEXT NOT NULL,  -- a session's id, or a path
        key TEXT NOT NULL,
        value TEXT NOT NULL,  -- JSON
        time REAL NOT NULL,
        PRIMARY KEY (scope, key)
    ) WITHOUT ROWID;

    CREATE TABLE calls (  -- when a session may have been writing in a worktree
        session TEXT NOT NULL,
        call TEXT NOT NULL,
        root TEXT NOT NULL,
        agent TEXT NOT NULL,
        kind TEXT NOT NULL,
        time REAL NOT NULL,  -- when it was let through
        began REAL NOT NULL,  -- when it really started, as far as that is known
        ended REAL,
        named TEXT NOT NULL,  -- JSON: what each path that it plainly writes held before
        PRIMARY KEY (session, call, root)
    ) WITHOUT ROWID;
    CREATE INDEX calls_by_root ON calls (root, time);

    CREATE TABLE touches (  -- one change to one file
        session TEXT NOT NULL,
        path TEXT NOT NULL,  -- absolute
        time REAL NOT NULL,
        agent TEXT NOT NULL,
        clone TEXT NOT NULL,
        root TEXT NOT NULL,
        before TEXT NOT NULL,  -- hashes of the content
        after TEXT NOT NULL,
        certainty INTEGER NOT NULL,  -- 0 unsure, 1 inferred from the time, 2 seen before and after
        evidence TEXT NOT NULL,
        PRIMARY KEY (session, path, time)
    ) WITHOUT ROWID;
    CREATE INDEX touches_by_path ON touches (path, time);
    CREATE INDEX touches_by_clone ON touches (clone, time);
    """,
)
LOAD_EVENT = "InstructionsLoaded"
"""The journal's own name for the loading of an instruction file, under every agent."""
APPEND_ONLY = ("events", "firings")
"""In these tables the first row with a key stays. In the others, the last does."""
