"""Before there is data: simulated participants, and the power of a study. It knows no task."""
