/* The traces on which the index's answers are compared with the model's. */
#pragma once

#include "index/select/scan.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/model.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/synthetic.h"

struct specimen {
	struct trace_set *set;
	struct index *index; /* complete */
	struct event_reader reader;
	struct model model;
	uint64_t count; /* of events; never 0 */
	struct random random;
	bool synthetic;
};

typedef void specimen_check(struct specimen *specimen);

/*
 * A cmocka test that runs @check on synthetic traces and on the samples, with slices of several
 * sizes and with indexes both new and reloaded. TRACENAV_TEST_SEED picks other traces and
 * questions.
 */
#define SPECIMEN_TEST(check)                                                                       \
	{                                                                                          \
#check, for_each_specimen, NULL, NULL, (void *)(check)                             \
	}
void for_each_specimen(void **state);

/* Runs @check on one synthetic trace. */
void with_specimen(const struct recipe *recipe, uint32_t slice_events, specimen_check *check);

static inline uint64_t pick_ordinal(struct specimen *specimen)
{
	return random_below(&specimen->random, specimen->count);
}

/* A range that is not empty: short, long, or reaching an end of the trace. */
void pick_range(struct specimen *specimen, uint64_t *from, uint64_t *to);

/* A cmocka group's set-up and tear-down: a cache folder of its own. */
int specimens_set_up(void **state);
int specimens_tear_down(void **state);
