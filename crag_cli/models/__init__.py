"""The embedders, the language model and the wiki."""
