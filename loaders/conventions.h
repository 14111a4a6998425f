/* What tracers' events are known to stand for, beyond their roles: spans and counters. */
#pragma once

/* A named kind of span between two events. A name may have several rows. */
struct named_pair {
	const char *name;
	const char *pair; /* as --spans takes it */
};

/* Ended by a NULL name. */
extern const struct named_pair named_pairs[];

/* An event that reports a new value. Those with ROLE_COUNTER need no row. */
struct named_counter {
	const char *name, *event;
	const char *value, *key; /* formulas: the value, and which of several counters has it */
};

/* Ended by a NULL name. */
extern const struct named_counter named_counters[];

/* The formula for the state in which a ROLE_SWITCH leaves its task, as the tracer shows it. */
extern const char switch_state_formula[];
