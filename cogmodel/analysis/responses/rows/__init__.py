"""From the cells of one table, as any tool writes them, to rows that have a meaning."""
