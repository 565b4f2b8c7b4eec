"""English prose without a model: sentences, words, and the subject and verb of a clause."""
