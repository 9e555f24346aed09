"""Language models' surprisals on a list of sentences, by themselves."""
