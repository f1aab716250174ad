"""Pure decisions: what is about to happen, plus the rules, gives a Decision."""
