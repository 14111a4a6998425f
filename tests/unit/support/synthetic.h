/* A format that exists only in memory: a simulated machine, seen by an unreliable recorder. */
#pragma once

#include "loaders/trace_set.h"

struct recipe {
	const char *name;
	uint32_t events, cpus, tasks, functions, depth;
	uint32_t loss;	    /* the percentage of events that vanish unannounced */
	uint32_t backwards; /* and of those that are stamped too early */
	bool calls_only;    /* no instants, gaps or scheduling */
	bool by_thread;	    /* a stream for each thread, which records its own waits */
	bool api;	    /* no clock: numbered whole calls, groups and frames */
};

/* The same recipe and seed give the same trace, with the same ids. */
struct trace_set *synthetic_open(const struct recipe *recipe, uint64_t seed);
