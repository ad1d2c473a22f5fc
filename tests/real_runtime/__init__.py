"""Pinecall's real runtime as a judge of our gateway. See docs/conformance.md."""
