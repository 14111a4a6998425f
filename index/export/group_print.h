/* A table of groups as text, JSON or CSV. */
#pragma once

#include "index/analysis/groups.h"

/* Prints the first @limit of @groups in @format through @write, which empties its text. */
void groups_print(const struct trace_set *set, struct groups *groups,
		  const struct group_question *question, const char *format, uint64_t limit,
		  void (*write)(struct text *text));
