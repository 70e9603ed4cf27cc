"""What is asked, and how the fake model divides it."""

DEEP_QUESTION = "What should a developer know before using SQLite in production?"

# Each is a standard report's question, and a branch of the deep report.
TOPICS = {
    "How does write-ahead logging work in SQLite?": (
        "When does a checkpoint run?",
        "How do readers and writers share locks?",
        "How does a rollback journal make a commit atomic?",
    ),
    "How does the SQLite query planner choose an index?": (
        "What statistics does ANALYZE gather?",
        "When is a partial index used?",
        "How is EXPLAIN QUERY PLAN output read?",
    ),
    "How does SQLite handle column types?": (
        "What is type affinity?",
        "What do STRICT tables enforce?",
        "How are floating point numbers stored?",
    ),
    "How is a live SQLite database backed up?": (
        "What does VACUUM INTO do?",
        "How does the session extension record a changeset?",
        "How is a corrupt database recovered?",
    ),
    "How does SQLite allocate memory?": (
        "What is the lookaside allocator?",
        "When is memory-mapped I/O used?",
        "How is the page cache size set?",
    ),
    "Is SQLite safe to use from several threads?": (
        "What does shared-cache mode change?",
        "What does the busy timeout handler do?",
        "How does unlock notification work?",
    ),
    "How are virtual tables written for SQLite?": (
        "How does an R-Tree index answer range queries?",
        "How is a loadable extension built?",
        "What are table-valued functions?",
    ),
    "How does SQLite enforce constraints?": (
        "Are foreign keys enabled by default?",
        "What does ON CONFLICT do in an upsert?",
        "When does a trigger fire?",
    ),
    "How is SQLite defended against malicious input?": (
        "How is SQLite fuzz tested?",
        "What does the authorizer callback restrict?",
        "Which run-time limits can be lowered?",
    ),
}
