"""Seeds, the results folder, and running many runs on this computer or a cluster."""
