"""Writing an output folder, its manifest and its lock; the cache; watching."""
