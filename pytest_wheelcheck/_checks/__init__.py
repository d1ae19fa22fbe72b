"""Rules and matchers: functions from evidence to structured problems."""
