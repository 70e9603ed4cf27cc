"""Web pages: trafilatura says where the content is, and the page itself says what shape it has."""
