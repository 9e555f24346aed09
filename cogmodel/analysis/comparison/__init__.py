"""People and models on the same items: the data that every analysis starts from."""
