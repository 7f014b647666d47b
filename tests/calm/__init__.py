"""One problem is one message, and no flood starves an alarm."""
