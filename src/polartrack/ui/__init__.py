"""The page of `polartrack ui`: `project` keeps the work, `editor` acts on it, `server` serves it."""
