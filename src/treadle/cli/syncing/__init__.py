"""Keeps a folder of agent files and a server in step."""
