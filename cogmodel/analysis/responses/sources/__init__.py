"""Where tables come from: files, folders, archives, lab and online sessions, and exports."""
