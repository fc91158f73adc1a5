"""A lab's own game: the class that it derives, and how Rondo finds, plays and exports one."""
