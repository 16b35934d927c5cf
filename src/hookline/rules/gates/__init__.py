"""Rules that check the work before a stop, a commit or a push."""
