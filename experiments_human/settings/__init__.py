"""What a settings file can say: how a setting is declared, and those that every study has."""
