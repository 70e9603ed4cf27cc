"""What sites told us: their robots.txt, and how long to stay away."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
