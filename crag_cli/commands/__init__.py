"""The command line: each command calls Vault and prints what it returns."""
