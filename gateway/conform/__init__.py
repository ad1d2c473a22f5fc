"""Scenes that judge any Pinecall gateway over the network, from the outside."""
