"""Pinecall's real runtime as a judge of our gateway. See gateway/docs/internals.md."""
