"""Admission: the checks ("gates") that a message must pass before it is sent.

A gate returns None to let a message pass, or an `Objection` that holds or ends it.
Gates only read state, and change nothing.
"""
