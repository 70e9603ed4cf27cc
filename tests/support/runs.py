from config.addresses import Account
from storage.runs import life
from storage.runs.journal import Journal
from storage.runs.model import NewRun


def new_run(**values):
    defaults = {
        "kind": "research",
        "question": "How large can a SQLite database be?",
        "snapshot": {},
        "asker": Account("slack", "U1"),
        "asker_name": "member",
        "origin": "slack",
    }
    return NewRun(**defaults | values)


async def running_run(db, **values):
    return await db.write(lambda tx: life.claim(tx, life.create(tx, new_run(**values)), "a-worker"))


async def journal_of_new_run(db, **values):
    return await Journal.open(db, await running_run(db, **values))
