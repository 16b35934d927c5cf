"""Events, tool calls and answers, in words that belong to no agent."""
