"""The first stage: a document and the files it refers to, as a list of messages."""
